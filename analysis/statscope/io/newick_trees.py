"""Trees in Newick or NEXUS format, read by DendroPy."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from textwrap import shorten
from typing import Any, TypeAlias

import pandas as pd

from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.io import files

TreeText: TypeAlias = str | os.PathLike[str]
TreeSource: TypeAlias = "TreeText | Iterable[TreeText] | Mapping[Hashable, TreeText] | pd.Series"
_PAML_COUNTS = re.compile(r"\A\s*\d+(\s+\d+)?\s")  # of taxa and of trees
_IQTREE_NUMBER = re.compile(r"\s*tree (\d+) lh=")
_LOGLIK = re.compile(r"\b(?:lh|lnL)\s*=\s*(-\d+(?:\.\d*)?(?:e[-+]?\d+)?)", re.IGNORECASE)


@dataclass(frozen=True)
class Tree:
    """A tree's shape, with the name and the log-likelihood that its file gives it, if any."""

    name: str | None
    loglik: float | None
    taxa: tuple[str, ...]
    clades: tuple[frozenset[str], ...]  # of the inner nodes, in postorder
    newick: str  # without branch lengths


def contains_trees(text: str) -> bool:
    """Whether ``text`` starts as Newick does, or is NEXUS with a block of trees."""
    if _is_nexus(text):
        return re.search(r"\bbegin\s+trees\s*;", text, re.IGNORECASE) is not None
    return _PAML_COUNTS.sub("", text[:1000]).lstrip().startswith(("(", "["))


def read_trees(source: TreeSource) -> list[Tree]:
    """Read text, a path, a list of either, or a mapping from names to single trees.

    Only a ``str`` given alone can be a file name. One in a list or a mapping is always text.
    """
    if isinstance(source, Mapping | pd.Series):
        return [_read_named_tree(name, item) for name, item in source.items()]
    if isinstance(source, str) and ";" not in source and not contains_trees(source):
        if not os.path.isfile(source):  # noqa: PTH113  (Path.is_file raises on a long name)
            raise InputError(
                f"newick is neither Newick or NEXUS text nor an existing file: {source[:80]!r}."
            )
        source = Path(source)
    is_list = isinstance(source, Iterable) and not isinstance(source, str | bytes)
    return [tree for item in (source if is_list else [source]) for tree in _read_item(item)]  # type: ignore[union-attr]


def _read_named_tree(name: Hashable, item: TreeText) -> Tree:
    trees = _read_item(item)
    if len(trees) != 1:
        raise InputError(f"newick['{name}'] holds {len(trees)} trees. Give one for each name.")
    return replace(trees[0], name=str(name))


def _read_item(item: object) -> list[Tree]:
    if isinstance(item, str):
        return list(_parse_trees(item.removeprefix("\ufeff")))
    if not isinstance(item, os.PathLike):
        raise InputError(f"newick must hold text or paths, not {type(item).__name__}.")
    trees = list(_parse_trees(files.decode_text(files.load_bytes(Path(item)), None)[0]))
    if len(trees) == 1:  # the file's name says more than a number within it
        return [replace(trees[0], name=Path(item).stem)]
    return trees


def _is_nexus(text: str) -> bool:
    return text[:1000].lstrip().upper().startswith("#NEXUS")


def _parse_trees(text: str) -> Iterator[Tree]:
    import dendropy  # here, since the import is slow
    from dendropy.utility.error import DataParseError

    statements = _PAML_COUNTS.sub("", text).rstrip().removesuffix(";") + ";"
    trees = dendropy.Tree.yield_from_files(
        [StringIO(statements, newline=None)],
        schema="nexus" if _is_nexus(text) else "newick",
        taxon_namespace=dendropy.TaxonNamespace(is_case_sensitive=True),
        case_sensitive_taxon_labels=True,
        preserve_underscores=True,
        extract_comment_metadata=False,
    )
    try:
        for tree in trees if text.strip() else ():
            raise_if_cancelled()
            if not tree.seed_node.is_leaf():
                yield _convert_tree(tree)
    except dendropy.dataio.newickreader.NewickReader.NewickReaderDuplicateTaxonError as error:
        raise InputError(f"The tree in line {error.line_num} names a taxon twice.") from None
    except DataParseError as error:
        raise InputError(f"The trees cannot be read: {shorten(str(error), 200)}") from None
    except RecursionError:
        raise InputError("The trees cannot be read: their clades are nested too deeply.") from None


def _convert_tree(tree: Any) -> Tree:
    taxa: list[str] = []
    clades, below = [], dict[int, frozenset[str]]()
    for node in tree.postorder_node_iter():
        if node.is_leaf():
            taxa.append(node.taxon.label if node.taxon else "")
            below[id(node)] = frozenset(taxa[-1:])
        else:
            clades.append(frozenset[str]().union(*(below[id(k)] for k in node.child_nodes())))
            below[id(node)] = clades[-1]
    if "" in taxa:
        raise InputError("The trees cannot be read: a leaf has no name.")
    comments = " ".join(tree.comments)
    number, loglik = _IQTREE_NUMBER.match(comments), _LOGLIK.search(comments)
    newick = tree.as_string(
        "newick",
        suppress_edge_lengths=True,
        suppress_rooting=True,
        unquoted_underscores=True,
        preserve_spaces=True,
    )
    return Tree(
        name=tree.label or (f"Tree{number[1]}" if number else None),
        loglik=float(loglik[1]) if loglik else None,
        taxa=tuple(taxa),
        clades=tuple(clades),
        newick=newick.strip(),
    )
