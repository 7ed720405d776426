"""The candidate trees' topologies, as bipartitions of the taxa."""

from dataclasses import dataclass

import numpy as np

from statscope.bootstrap.trees.pairing import Pairing
from statscope.checks import BoolArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.io.newick_trees import Tree
from statscope.results import format_truncated_list


@dataclass(frozen=True, eq=False)
class Topologies:
    """The unrooted topologies of the candidate trees: ``TreeResult.topologies``.

    Attributes
    ----------
    taxa : tuple of str
        The taxa of the first tree. The last is the outgroup.
    edges : tuple of frozenset
        Every internal edge of any tree, as the taxa on its side without the outgroup.
    has_edge : array of bool, shape (trees, edges)
        Which trees have each edge.
    texts : tuple of str
        Each tree's Newick text.
    pairing : str
        How the trees were paired with the columns.
    notes : tuple of str
        Warnings about that pairing.

    Examples
    --------
    >>> import statscope, statscope_data
    >>> scores, newick = statscope_data.load("mammals"), statscope_data.newick("mammals")
    >>> statscope.tree_test(scores, newick=newick, n_resamples=10).topologies.has_edge.shape
    (105, 25)
    """

    taxa: tuple[str, ...]
    edges: tuple[frozenset[str], ...]
    has_edge: BoolArray
    texts: tuple[str, ...]
    pairing: str
    notes: tuple[str, ...]

    def get_smaller_side(self, edge: int) -> tuple[str, ...]:
        """Return the taxa on the smaller side of an edge.

        Parameters
        ----------
        edge : int
            An index into ``edges``.

        Returns
        -------
        tuple of str
        """
        clade = self.edges[edge]
        inside = 2 * len(clade) <= len(self.taxa)
        return tuple(taxon for taxon in self.taxa if (taxon in clade) == inside)


def build_topologies(pairing: Pairing) -> Topologies:
    """Take the paired trees as unrooted."""
    taxa = pairing.trees[0].taxa
    splits = [_find_splits(tree, taxa, number) for number, tree in enumerate(pairing.trees, 1)]
    edges = tuple(dict.fromkeys(edge for tree in splits for edge in tree))
    edge_indices = {edge: index for index, edge in enumerate(edges)}
    has_edge = np.zeros((len(splits), len(edges)), bool)
    for row, tree in zip(has_edge, splits, strict=True):
        row[[edge_indices[edge] for edge in tree]] = True
    texts = tuple(tree.newick for tree in pairing.trees)
    return Topologies(taxa, edges, has_edge, texts, pairing.description, pairing.notes)


def _find_splits(tree: Tree, taxa: tuple[str, ...], number: int) -> list[frozenset[str]]:
    raise_if_cancelled()
    all_taxa = frozenset(taxa)
    if unshared := all_taxa.symmetric_difference(tree.taxa):
        raise InputError(
            f"Newick trees 1 and {number} do not share the taxa "
            f"{format_truncated_list(sorted(unshared))}."
        )
    sides = (all_taxa - clade if taxa[-1] in clade else clade for clade in tree.clades)
    return [side for side in sides if 1 < len(side) < len(taxa) - 1]
