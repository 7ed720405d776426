"""Per-site log-likelihoods, as the phylogenetics programs write them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, as_matrix
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.io import files
from statscope.io.cells import is_number
from statscope.io.newick_trees import contains_trees
from statscope.io.site_checks import check_signs, have_same_site_order
from statscope.io.tables import inspect_table, read_table
from statscope.preprocessing.roles import Role, infer_roles

MAX_BYTES = 2_000_000_000
MAX_VALUES = 200_000_000
COUNT_COLUMNS = ("count", "weight")
PARTITION = "partition"  # the name of an index whose rows are whole partitions
NUMBER_COLUMNS = ("site", "pattern", "part", PARTITION)
MAX_QUOTED_CHARACTERS = 80
_SIZES = re.compile(r"(?:\s*#.*\n)*\s*(\d+)\s+(\d+)(?:[ \t]+(\d+))?[ \t]*(?:#.*)?\n")
_PHYML_HEADER = re.compile(r"^Site\s+P\(D\|M\).*\n", re.M)
_CATEGORY_HEADER = re.compile(r"^(Part\t)?Site\tLnL(\tLnLW_\d+)+\s*\n(?=\d)", re.M)
_CATEGORY_COLUMN = r"lnlw_\d+"
_NUMBER_LIKE = r"\W*\d+[.,]\d+\W*|-\d+"  # such as (7.5): a score to correct, not a label
_ALIGNMENT = re.compile(  # FASTA, Clustal, Stockholm, NEXUS or PHYLIP
    r"\s*(>|CLUSTAL|# STOCKHOLM|#NEXUS(?s:.*)\bmatrix\b|\d+\s+\d+\s+\S+\s+[A-Z?*-]{10})", re.I
)
_READ_TABLE_OPTION = re.compile(r"\b(header_row|skip_rows|text_columns|[Ss]et (decimal|sheet))\b")


def read_site_loglik(*paths: str | Path) -> pd.DataFrame:
    """Read per-site log-likelihoods: a row per site and a column per tree.

    The files are those of IQ-TREE (``-wsl``, ``-wslr``, ``-wpl``), RAxML (``-f g``), TREE-PUZZLE
    (``-wsl``), PAML (``lnf``), PhyML (``--print_site_lnl``) or CONSEL (``.mt``), or plain tables
    with a column per tree. PAML's patterns, and rows with a ``count`` column, are repeated that
    many times. The rows of a ``.partlh`` file are whole partitions, and its index is named
    "partition". Several files must score the same sites in the same order, and their trees are
    taken in turn.

    Parameters
    ----------
    *paths : str or Path

    Returns
    -------
    DataFrame of shape (n_sites, n_trees)

    Raises
    ------
    InputError
        If a file is truncated or invalid, or the files score different sites.

    Examples
    --------
    >>> read_site_loglik("trees.sitelh").shape  # doctest: +SKIP
    (3414, 15)
    """
    if not paths or len(set(map(str, paths))) < len(paths):
        raise InputError(f"Give one or more different files, not {list(paths)}.")
    return parse_site_loglik({str(path): Path(path) for path in paths})


def parse_site_loglik(
    sources: Mapping[str, files.Source], max_values: int = MAX_VALUES
) -> pd.DataFrame:
    """`read_site_loglik`, from paths or contents by name.

    ``max_values`` bounds sites times trees, after patterns are expanded.
    """
    tables: dict[str, pd.DataFrame] = {}
    for name, source in sources.items():
        try:
            table = _parse_file(files.load_bytes(source, MAX_BYTES), Path(name).name, max_values)
            values = table.to_numpy()
            check_signs(table.columns, values.sum(axis=0), (values > 0).sum(axis=0), len(table))
        except InputError as error:
            raise InputError(f"{name}: {_shorten_quotes(str(error))}") from None
        tables[name] = table
        _check_same_sites(tables, name, next(iter(tables)))
        _check_size(len(table), sum(each.shape[1] for each in tables.values()), max_values)
    seen = Counter(tree for table in tables.values() for tree in table.columns)
    names = [
        f"{name}:{position}" if seen[tree] > 1 else tree
        for name, table in tables.items()
        for position, tree in enumerate(table.columns, 1)
    ]
    return pd.concat(tables.values(), axis=1).set_axis(names, axis=1)


def _shorten_quotes(message: str) -> str:
    """Truncate each long word, which is a cell of the file, such as a whole sequence."""
    return re.sub(rf"([^\s']{{{MAX_QUOTED_CHARACTERS}}})[^\s']+", r"\1...", message)


def _check_same_sites(tables: dict[str, pd.DataFrame], name: str, first_name: str) -> None:
    table, first = tables[name], tables[first_name]
    if (len(table), table.index.name) != (len(first), first.index.name):
        rows, first_rows = (f"{len(t):,} {t.index.name or 'site'}s" for t in (table, first))
        raise InputError(
            f"{name} has {rows}, but {first_name} has {first_rows}. "
            "Score every tree on the same alignment."
        )
    best_trees = (t.iloc[:, t.to_numpy().sum(axis=0).argmax()].to_numpy() for t in (table, first))
    if table is not first and not have_same_site_order(*best_trees):
        raise InputError(
            f"The site order of {name} differs from that of {first_name}, or they score different "
            "alignments. PAML sorts the sites by pattern, and IQ-TREE's -p by partition. Score "
            "every tree with the same program and partitions."
        )


def _parse_file(raw: bytes, name: str, max_values: int) -> pd.DataFrame:
    text = (
        "" if files.is_workbook(raw) else files.normalize_newlines(files.decode_text(raw, None)[0])
    )
    if _ALIGNMENT.match(text, 0, 10_000):
        raise InputError(
            "this is a sequence alignment, not per-site log-likelihoods. Score the trees on it "
            "first, as with: iqtree2 -s alignment -z trees.nwk -wsl"
        )
    if contains_trees(text) and ";" in text and "(" in text:
        raise InputError("this file holds trees, not their log-likelihoods. Give it as newick.")
    if header := _PHYML_HEADER.search(text, 0, 10_000):
        return _parse_phyml(text[header.end() :], name)
    if header := _CATEGORY_HEADER.search(text, 0, 10_000):
        return _parse_categories(_tokenize_lines(text, header.end()), 2 if header[1] else 1)
    sizes = _SIZES.match(text)
    has_partitions = bool(sizes) and (".partlh" in name.lower() or "\nPart_Lh" in text[:100])
    # A plain table may also start with numbers, as names of trees, but they count from 0 or 1.
    if not sizes or (int(sizes[2]) <= 2 and not has_partitions):
        return _convert_plain_table(_read_plain_table(raw), max_values)
    n_trees, n_sites = int(sizes[1]), int(sizes[2])
    _check_size(n_sites, n_trees, max_values)
    if not 0 < n_trees <= len(text):
        raise InputError(f"the first line declares {n_trees:,} trees, which the file lacks.")
    lines = _tokenize_lines(text, sizes.end())
    names, columns = [f"Tree{k + 1}" for k in range(n_trees)], np.empty((n_trees, n_sites))
    if sizes[3]:
        _parse_paml(lines, int(sizes[3]), columns)
    else:
        _parse_tree_blocks(lines, names, columns)
    for number, _ in lines:
        raise InputError(f"line {number} follows the last of the {n_trees} trees declared.")
    index = pd.RangeIndex(n_sites, name=PARTITION if has_partitions else None)
    return pd.DataFrame(columns.T, index, names, copy=False)


Lines = Iterator[tuple[int, list[str]]]


def _tokenize_lines(text: str, start: int) -> Lines:
    """The words of each line that has any, with its number."""
    lines = re.compile(r".*\n|.+").finditer(text, start)
    for number, line in enumerate(lines, text.count("\n", 0, start) + 1):
        raise_if_cancelled()
        if words := line[0].partition("#")[0].split():
            yield number, words


def _parse_numbers(words: list[str], line: int) -> FloatArray:
    try:
        values = np.array(words, float)
        if np.isfinite(values).all():
            return values
    except ValueError:
        pass
    word = next((word for word in words if not is_number(word) or "," in word), "inf")
    raise InputError(f"line {line} has '{word}' where a finite number is expected.")


def _parse_tree_blocks(lines: Lines, names: list[str], columns: FloatArray) -> None:
    """Each tree's values in turn, over any number of lines, after its name if it has one."""
    n_sites = columns.shape[1]
    for tree, column in enumerate(columns):
        filled = 0
        for number, words in lines:
            named = not is_number(words[0])
            if named and not filled:
                names[tree], *words = words
            if (named and filled) or filled + len(words) > n_sites:
                found = filled if named and filled else filled + len(words)
                raise InputError(
                    f"at line {number}, tree {tree + 1} has {found:,} sites, not {n_sites:,}."
                )
            column[filled : filled + len(words)] = _parse_numbers(words, number)
            if (filled := filled + len(words)) == n_sites:
                break
        else:
            raise _build_truncation_error(tree, len(columns), filled, f"{n_sites:,} sites")


def _parse_paml(lines: Lines, n_patterns: int, columns: FloatArray) -> None:
    for tree, column in enumerate(columns):
        next(lines, None)  # the tree's number
        rows = []
        for pattern, (number, words) in zip(range(1, n_patterns + 1), lines, strict=False):
            if len(words) < 4 or words[0] != str(pattern):
                raise InputError(f"line {number} should be pattern {pattern} of tree {tree + 1}.")
            rows.append(_parse_numbers(words[1:3], number))
        if len(rows) < n_patterns:
            raise _build_truncation_error(tree, len(columns), len(rows), f"{n_patterns:,} patterns")
        counts, values = np.transpose(rows)
        if counts.sum() != len(column) or counts.min() < 0:
            raise InputError(
                f"the counts of tree {tree + 1} add up to {counts.sum():,.0f} sites, "
                f"not {len(column):,}."
            )
        column[:] = np.repeat(values, counts.astype(int))


def _parse_phyml(text: str, name: str) -> pd.DataFrame:
    """Likelihoods, not their logarithms; one tree per file."""
    likelihoods, width = [], 0
    for site, (_, words) in enumerate(_tokenize_lines(text, 0), 1):
        width = width or len(words)
        sound = words[0] == str(site) and len(words) == width > 1 and is_number(words[1])
        if not sound or not 0 < float(words[1]) <= 1:
            raise InputError(f"site {site} is cut short, or has no likelihood between 0 and 1.")
        likelihoods.append(float(words[1]))
    return pd.DataFrame({name.removesuffix("_phyml_lk.txt"): np.log(likelihoods)})


def _parse_categories(lines: Lines, loglik_index: int) -> pd.DataFrame:
    """IQ-TREE's ``-wslr`` and ``-wslm``: one tree's LnL, then its terms by category."""
    logliks = []
    for number, words in lines:
        if len(words) < loglik_index + 2:
            raise InputError(f"line {number} is cut short.")
        logliks.append(_parse_numbers([words[loglik_index]], number)[0])
    return pd.DataFrame({"LnL": logliks})


def _read_plain_table(raw: bytes) -> pd.DataFrame:
    """A table with a header, or with none: no tree is named by a negative number."""
    try:
        table = read_table(raw)
        if not any(is_number(name) and name.startswith("-") for name in map(str, table.columns)):
            return table
        problem = "its first row holds both names and log-likelihoods."
    except InputError as error:
        problem = str(error)
    with suppress(InputError):
        table = inspect_table(raw, header_row="none").table
        is_score = np.array([c.dtype.kind in "if" and c.iloc[0] < 0 for _, c in table.items()])
        if is_score.any():
            names = np.where(is_score, [f"Tree{k}" for k in is_score.cumsum()], table.columns)
            return table.set_axis(names, axis=1)
    if _READ_TABLE_OPTION.search(problem):
        problem += (
            " That is an option of read_table, whose result tree_test takes. Or edit the file."
        )
    raise InputError(problem)


def _convert_plain_table(table: pd.DataFrame, max_values: int) -> pd.DataFrame:
    if isinstance(table.index, pd.RangeIndex):  # errors count sites from 1, as the programs do
        table.index += 1
    names = table.columns.astype(str).str.lower()
    is_count = names.isin(COUNT_COLUMNS)
    is_label = names.isin(NUMBER_COLUMNS) | names.str.fullmatch(_CATEGORY_COLUMN)
    for index, role in enumerate(infer_roles(table)):
        if is_label[index] or is_count[index] or role == Role.NUMERIC:
            continue
        column = table.iloc[:, index]
        if column.dtype.kind in "biuf":  # whole log-likelihoods are negative, and identifiers not
            is_label[index] = role == Role.IDENTIFIER and not (column < 0).any()
        elif not column.dropna().astype(str).str.fullmatch(_NUMBER_LIKE).any():
            is_label[index] = True
            if role != Role.IDENTIFIER:
                warnings.warn(f"Column '{column.name}' holds text, and is left out.", stacklevel=2)
    trees = as_matrix(table.loc[:, ~(is_count | is_label)])
    counts = as_matrix(table.loc[:, is_count], min_columns=0).values.prod(axis=1)
    for row in np.flatnonzero((counts < 0) | (counts % 1 != 0)):
        raise InputError(f"pattern {row + 1} has the count {counts[row]}, not a whole number.")
    _check_size(int(counts.sum()), len(trees.columns), max_values)
    return pd.DataFrame(np.repeat(trees.values, counts.astype(int), axis=0), columns=trees.columns)


def _build_truncation_error(tree: int, n_trees: int, found: int, expected: str) -> InputError:
    return InputError(
        f"the file ends in tree {tree + 1} of {n_trees}, after {found:,} of {expected}."
    )


def _check_size(n_sites: int, n_trees: int, max_values: int) -> None:
    if not n_sites:
        raise InputError("The file lists no sites. It may have been cut short.")
    if n_sites * n_trees > max_values:
        raise InputError(
            f"{n_trees:,} trees of {n_sites:,} sites exceed the limit of {max_values:,} values. "
            f"{max_values // n_sites:,} trees would fit."
        )
