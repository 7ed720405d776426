"""Example data sets. Each directory holds a table, and its source and terms."""

from pathlib import Path

import pandas as pd

_ROOT = Path(__file__).parent


def names() -> list[str]:
    """The examples that `load` knows."""
    return sorted(path.parent.name for path in _ROOT.glob("*/table.csv.gz"))


def load(name: str) -> pd.DataFrame:
    """An example, with its row labels as the index.

    Parameters
    ----------
    name : str
        One of `names`.

    Returns
    -------
    DataFrame

    Raises
    ------
    ValueError
        If there is no such example.

    Examples
    --------
    >>> load("lung").shape
    (916, 73)
    """
    return pd.read_csv(_get_directory(name) / "table.csv.gz", index_col=0)


def source(name: str) -> str:
    """What an example holds, who collected it and on what terms, in Markdown.

    Parameters
    ----------
    name : str
        One of `names`.

    Returns
    -------
    str

    Raises
    ------
    ValueError
        If there is no such example.

    Examples
    --------
    >>> source("lung").startswith("#")
    True
    """
    return (_get_directory(name) / "SOURCE.md").read_text(encoding="utf-8")


def newick(name: str) -> str:
    """The trees that an example of per-site log-likelihoods scores, one per line.

    Parameters
    ----------
    name : str
        One of `names`.

    Returns
    -------
    str

    Raises
    ------
    ValueError
        If there is no such example.

    Examples
    --------
    >>> len(newick("mammals").splitlines())
    105
    """
    return (_get_directory(name) / "trees.nwk").read_text(encoding="utf-8")


def _get_directory(name: str) -> Path:
    if name not in names():
        raise ValueError(f"There is no example called {name!r}. Choose from {names()}.")
    return _ROOT / name
