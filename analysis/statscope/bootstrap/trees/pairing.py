"""Pairing each column of log-likelihoods with one of the given trees."""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, Table, as_matrix
from statscope.errors import InputError
from statscope.io.natural_order import undo_alphabetical_order
from statscope.io.newick_trees import Tree, TreeSource, read_trees
from statscope.results import format_truncated_list

# Programs round each site's value, and IQ-TREE prints some totals with six significant digits.
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 0.02, 1e-5


@dataclass(frozen=True)
class Pairing:
    """A tree for each column, a description of how they were paired, and any warnings."""

    trees: tuple[Tree, ...]
    description: str
    notes: tuple[str, ...]


def pair_trees(site_loglik: Table, newick: TreeSource) -> pd.Series:
    """Pair trees with their columns of log-likelihoods, as `tree_test` does.

    Pass the result as ``newick`` to test any subset of the columns.

    Parameters
    ----------
    site_loglik : array or data frame of shape (n_sites, n_trees)
    newick : str, path, or a list or mapping of them
        See `tree_test`.

    Returns
    -------
    Series of str
        Each tree's Newick text without branch lengths, indexed by the columns.

    Raises
    ------
    InputError
        If the trees cannot be read, or contradict the columns.

    Examples
    --------
    >>> import statscope_data
    >>> trees = pair_trees(statscope_data.load("mammals"), statscope_data.newick("mammals"))
    >>> trees["Tree2"]
    '((((Human,Seal),Cow),Mouse),Whale,Opossum);'
    """
    table = as_matrix(site_loglik)
    pairing = find_pairing(read_trees(newick), table.columns, table.values.sum(axis=0))
    return pd.Series([tree.newick for tree in pairing.trees], table.columns, name="newick")


def find_pairing(trees: list[Tree], columns: pd.Index, totals: FloatArray) -> Pairing:
    """Pair by the log-likelihoods in the trees' comments, or else by name, or else in order."""
    names = list(map(str, columns))
    logliks = np.array([tree.loglik for tree in trees], float)
    named = _match_names(trees, names)
    indices, basis, notes = None, "by name", []
    if None not in named and len(set(named)) == len(named):
        indices = np.array(named)
    elif len(trees) == len(names):
        indices = np.argsort(undo_alphabetical_order(names))
        is_reordered = (indices != np.arange(len(names))).any()
        basis = "by the numbers in the columns' names" if is_reordered else "by position"

    if indices is not None and _are_close(logliks[indices], totals).all():
        basis += ", and their log-likelihoods agree"
    elif (matched := _match_logliks(logliks, totals)) is not None:
        indices, basis = matched, "by the log-likelihoods in their comments"
    elif indices is None:
        raise InputError(
            f"The Newick text holds {len(trees)} trees, but {len(names)} were scored. Give the "
            "trees that were scored, in the same order or under the columns' names."
        )
    else:
        # Under another model, a total can equal another tree's by chance, but most totals cannot.
        is_same_model = _are_close(logliks, totals[:, None]).any(axis=1).mean() >= 0.5
        for column, (name, index) in enumerate(zip(names, indices, strict=True)):
            candidates = np.flatnonzero(_are_close(logliks, totals[column]))
            if is_same_model and len(candidates) and index not in candidates:
                other, evidence = int(candidates[0]), "log-likelihood"
            elif (index_by_name := named[column]) not in (None, index):
                other, evidence = index_by_name, "name"
            else:
                continue
            raise InputError(
                f"Column '{name}' has the {evidence} of tree {other + 1} in the Newick text, but "
                f"would be paired with tree {index + 1}, and not every column has a tree with "
                f"its {evidence}. Give the trees that were scored."
            )
        differs = np.isfinite(logliks[indices]) & ~_are_close(logliks[indices], totals)
        if differs.any() and basis == "by name" and (np.diff(indices) < 0).any():
            raise InputError(
                "The trees' names put them in another order than the columns, and their "
                "log-likelihoods differ from the totals of "
                f"{format_truncated_list(columns[differs])}. Give the tree file that was written "
                "together with the scores."
            )
        if differs.any():
            notes.append(
                "The log-likelihoods in the tree file differ from the totals of "
                f"{format_truncated_list(columns[differs])}. Check that these are the trees that "
                "were scored."
            )
    pairs = [f"{name} = tree {index + 1}" for name, index in zip(names, indices, strict=True)]
    description = f"Paired the columns with the trees {basis}: {format_truncated_list(pairs, 12)}."
    return Pairing(tuple(trees[index] for index in indices), description, tuple(notes))


def _match_names(trees: list[Tree], names: list[str]) -> list[int | None]:
    """For each column, the index of the only tree with its name or its file's, if there is one."""
    indices: dict[str, int | None] = {}
    for index, tree in enumerate(trees):
        for key in {tree.name, tree.name.casefold()} if tree.name else ():
            indices[key] = None if key in indices else index

    def find_index(name: str) -> int | None:
        # `read_site_loglik` calls a column "path:1" if several files use its name.
        stem = PurePath(name.removesuffix(":1")).stem if name.endswith(":1") else name
        keys = (name, name.casefold(), stem.casefold())
        return next((indices[key] for key in keys if key in indices), None)

    return list(map(find_index, names))


def _match_logliks(logliks: FloatArray, totals: FloatArray) -> np.ndarray | None:
    """The nearest one-to-one assignment of trees to columns, if every pair in it is close."""
    known = np.flatnonzero(np.isfinite(logliks))
    if len(known) < len(totals):
        return None
    from scipy.optimize import linear_sum_assignment  # here, since the import is slow

    indices = known[linear_sum_assignment(np.square(totals[:, None] - logliks[known]))[1]]
    return indices if _are_close(logliks[indices], totals).all() else None


def _are_close(logliks: FloatArray, totals: FloatArray) -> np.ndarray:
    return np.isclose(logliks, totals, rtol=RELATIVE_TOLERANCE, atol=ABSOLUTE_TOLERANCE)
