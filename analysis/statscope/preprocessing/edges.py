"""The one rule that reads an edge list or an adjacency matrix, for every method and lab."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from statscope.checks import MissingValueError, check_choice
from statscope.checks.labels import require_settled_labels
from statscope.errors import InputError
from statscope.preprocessing import column_names
from statscope.preprocessing.column_names import split_words
from statscope.preprocessing.roles import Role, infer_roles
from statscope.results import format_truncated_list

ROLE_SAMPLE_ROWS = 10_000
# Words with this meaning in an edge list only.
_SOURCE_WORDS = frozenset({"citing", "follower", "origin", "referrer"})
_TARGET_WORDS = frozenset({"cited", "dest", "followee", "tgt"})
_TIME_WORDS = frozenset(
    {"created", "epoch", "hour", "period", "round", "stamp", "step", "t", "tick", "timestep", "ts"}
    | {"unixtime", "unixts", "wave", "when"}
)
_WEIGHT_WORDS = frozenset(
    {"amount", "count", "distance", "duration", "freq", "frequency", "n", "rating", "score"}
    | {"strength", "value", "w", "weight", "weights"}
)
_ATTRIBUTE_WORDS = _WEIGHT_WORDS | {"category", "class", "degree", "group", "kind", "type"}
_DEFAULT_NAME = re.compile(r"(column[ _]?|V|X)?\d+")  # as this reader, R and pandas number columns


class EdgeColumns(NamedTuple):
    """The columns of an edge list. None stands for one that is absent or ambiguous."""

    source: Hashable | None = None
    target: Hashable | None = None
    time: Hashable | None = None
    weight: Hashable | None = None


def infer_edge_columns(frame: pd.DataFrame, given: EdgeColumns) -> EdgeColumns:
    """Complete ``given`` from the columns' names, then their roles, and last their order."""
    if frame.columns.has_duplicates:
        raise InputError(
            f"Two columns share a name among {format_truncated_list(frame.columns)}. Rename one."
        )
    for parameter, name in given._asdict().items():
        if name is not None:
            check_choice(name, parameter, frame.columns)
    if frame.columns.empty:
        return given
    if frame.empty:
        raise InputError("The edge list has a header but no edge. Give one row per edge.")
    sample = frame.head(ROLE_SAMPLE_ROWS)
    roles = dict(zip(frame.columns, infer_roles(sample), strict=True))
    free = [name for name in frame.columns.tolist() if name not in given]
    times = [name for name in free if _is_time(name, roles[name])]
    if len(free) - len(times) < given[:2].count(None):  # as in "s,t", where t is the target
        times = [name for name in times if roles[name] == Role.TIME]
    others = [name for name in free if name not in times]
    source, target = given.source, given.target
    if source is None:
        source = _find_named_end(others, column_names.is_source_name, _SOURCE_WORDS)
    if target is None:
        target = _find_named_end(others, column_names.is_target_name, _TARGET_WORDS)
    if source is None or target is None:
        nodes = [name for name in others if roles[name] == Role.NODE]
        if len(nodes) == 2:  # a lone "source" beside two node columns is the data's provenance
            source = source if source in (*nodes, given.source) else None
            target = target if target in (*nodes, given.target) else None
        candidates = [name for name in others if name not in (source, target)]
        ends = _find_unnamed_ends(sample, roles, candidates, [source, target].count(None))
        source = ends.pop(0) if source is None and ends else source
        target = ends.pop(0) if target is None and ends else target
    unused = [name for name in others if name not in (source, target)]
    time, weight = given.time, given.weight
    if time is None:
        # Without names, the documented order is source, target and time.
        times = times or [name for name in unused if _has_default_name(name)]
        time = _get_only([name for name in times if str(name).lower() == "time"] or times)
    if weight is None:
        weight = _get_only([name for name in unused if str(name).lower() == "weight"])
    return EdgeColumns(source, target, time, weight)


def require_ends(frame: pd.DataFrame, columns: EdgeColumns) -> None:
    """Raise `InputError` unless ``columns`` has two different ends."""
    if None in columns[:2] or columns.source == columns.target:
        remedy = " Set source and target to those that hold the nodes." * (frame.shape[1] > 2)
        raise InputError(
            "An edge list needs two different columns, one for each end of an edge. "
            f"The table has {format_truncated_list(frame.columns, 10)}.{remedy}"
        )


def describe_edge_columns(frame: pd.DataFrame, columns: EdgeColumns, edge_count: int) -> list[str]:
    """Notes on the number of edges analysed, and the columns used and not used."""
    used = ", ".join(
        f"{parameter} '{name}'" for parameter, name in columns._asdict().items() if name is not None
    )
    notes = [f"Analysed {edge_count:,} edges from {len(frame):,} rows, with {used}."]
    if unused := [name for name in frame.columns if name not in columns]:
        notes.append(f"Columns not used: {format_truncated_list(unused)}.")
    return notes


def _get_only(names: Sequence[Hashable]) -> Hashable | None:
    return names[0] if len(names) == 1 else None


def _has_default_name(name: Hashable) -> bool:
    return _DEFAULT_NAME.fullmatch(str(name)) is not None


def _is_time(name: Hashable, role: Role) -> bool:
    is_named = column_names.is_time_name(name) or not _TIME_WORDS.isdisjoint(split_words(name))
    return role == Role.TIME or (is_named and role != Role.NODE)


def _find_named_end(
    names: Sequence[Hashable], is_end_name: Callable[[Hashable], bool], words: frozenset[str]
) -> Hashable | None:
    """The column named most plainly like this end: "source", "source_id", then "source_user"."""
    exact, qualified, prefixed = [], [], []
    for name in names:
        first, *rest = split_words(name) or [""]
        if not _ATTRIBUTE_WORDS.isdisjoint(rest):
            continue
        if is_end_name(first) or first in words:
            prefixed.append(name)
            qualified += [name] if rest == ["id"] else []
            exact += [] if rest else [name]
        elif is_end_name(name):
            prefixed.append(name)
    return _get_only(exact or qualified or prefixed)


def _find_unnamed_ends(
    sample: pd.DataFrame, roles: dict[Hashable, Role], candidates: list[Hashable], count: int
) -> list[Hashable]:
    """The ``count`` candidates that remain after those that cannot be nodes; else none."""

    def is_edge_id(name: Hashable) -> bool:
        is_named = column_names.is_counter_name(name) or "edge" in split_words(name)
        return count == 2 and is_named and sample[name].is_unique

    def has_fractions(name: Hashable) -> bool:
        column = sample[name].dropna()
        return column.dtype.kind == "f" and bool((column != column.round()).any())

    if len(candidates) > count and all(map(_has_default_name, candidates)):
        is_node = [roles[name] == Role.NODE for name in candidates]
        if sum(is_node) != count:
            return candidates[:count]
    filters: list[Callable[[Hashable], bool]] = [
        lambda name: roles[name] == Role.NODE,
        lambda name: _WEIGHT_WORDS.isdisjoint(split_words(name)),
        lambda name: not has_fractions(name),
        lambda name: not is_edge_id(name),
        lambda name: sample[name].nunique() > 2,
        # Such as node1 and node2, or gene_a and gene_b.
        lambda name: re.search(r"[12]$|(^|[\W_])[abuvij]$|[a-z][AB]$", str(name)) is not None,
    ]
    for is_possible in filters:
        if len(candidates) > count and len(kept := [*filter(is_possible, candidates)]) >= count:
            candidates = kept
    return candidates if len(candidates) == count else []


def concat_node_ids(frame: pd.DataFrame, columns: EdgeColumns) -> pd.Series:
    """The sources, then the targets, as integers or else all as text."""
    require_settled_labels(frame[[columns.source, columns.target]])
    ends = [_convert_ids(frame[name]) for name in columns[:2]]
    is_integer = [column.dtype.kind in "iu" for column in ends]
    if not all(is_integer):
        # One column of a file may be read as numbers and the other as text: 7 is still "7".
        ends = [column.astype(str) for column in ends]
        if any(is_integer):
            index = is_integer.index(True)
            ends[index] = _restore_zero_padding(ends[index], ends[1 - index])
    return pd.concat(ends, ignore_index=True)


def _convert_ids(column: pd.Series) -> pd.Series:
    for row in column.index[column.isna().to_numpy()][:1]:
        raise MissingValueError(
            f"Column '{column.name}' has no id in row '{row}'. Fill it, or drop the row."
        )
    if (column := column.infer_objects()).dtype.kind != "f":
        return column
    ids = column.to_numpy(float)
    for value in ids[(ids != np.rint(ids)) | (np.abs(ids) > 2.0**53)][:1]:
        raise InputError(
            f"Column '{column.name}' holds {value:g}, which is no node's id. "
            "Choose the columns that name the two ends of each edge."
        )
    return column.astype(np.int64)


def _restore_zero_padding(integers: pd.Series, text: pd.Series) -> pd.Series:
    """Spell 2 as "002" if the other end has that spelling alone, as after `pandas.read_csv`."""
    labels = pd.Series(text.unique())
    digits = labels[labels.str.fullmatch("[0-9]+")]
    spellings = digits.set_axis(digits.str.replace(r"^0+(?=.)", "", regex=True))
    return integers.map(spellings[~spellings.index.duplicated(keep=False)]).fillna(integers)


def find_adjacency_matrix(frame: pd.DataFrame) -> pd.DataFrame | None:
    """The table as a square matrix with its rows in the columns' order; None for an edge list.

    The row labels can be the index, or a first column under any corner label.
    """
    has_label_column = frame.shape[1] == len(frame) + 1
    if len(frame) < 3 or not (has_label_column or frame.shape[1] == len(frame)):
        return None
    matrix = frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0])) if has_label_column else frame
    if any(dtype.kind not in "biuf" for dtype in matrix.dtypes):
        return None
    rows, columns = matrix.index.map(str), matrix.columns.map(str)
    if rows.is_unique and set(rows) == set(columns):
        matrix = matrix.iloc[rows.get_indexer(columns)]
        if rows.tolist() != [str(index) for index in range(len(rows))] or has_label_column:
            return matrix  # unlike an array, whose rows and columns are both numbered from 0
    values = matrix.to_numpy(float, na_value=np.nan)
    # Only a tiny edge list has as many columns as rows.
    is_matrix = len(frame) > 4 or np.array_equal(values, values.T) or np.isin(values, (0, 1)).all()
    has_named_ends = any(map(column_names.is_source_name, frame)) and any(
        map(column_names.is_target_name, frame)
    )
    if not is_matrix or has_named_ends or (has_label_column and not rows.is_unique):
        return None
    if matrix.index.dtype.kind == "O" and set(rows) != set(columns):
        for label in rows[rows.isin(columns) & (rows != columns)][:1]:
            raise InputError(
                f"The adjacency matrix has '{label}' at different indices among its rows and "
                "columns, and these rows have no column: "
                f"{format_truncated_list(rows.difference(columns))}. "
                "Give both the same labels."
            )
    return matrix
