"""Reading the markers and their case-control labels."""

from collections.abc import Hashable

from statscope.checks import LabelledMatrix, Table, require_paired
from statscope.errors import InputError
from statscope.preprocessing.classes import (
    CaseControlGroups,
    find_case,
    order_classes,
    read_two_classes,
    split_by_case,
)
from statscope.preprocessing.design import as_design


def read_labelled_markers(
    X: Table, y: Table, case: Hashable | None
) -> tuple[LabelledMatrix, CaseControlGroups]:
    """Validate markers and labels, paired by position. ``case`` defaults to `find_case`'s."""
    table = as_design(X)
    require_paired(y, "y", table)
    labels, is_second = read_two_classes(y)
    if case is None and (case := find_case(labels)) is None:
        raise InputError(
            f"The labels are '{labels[0]}' and '{labels[1]}'. Say which is the case, as in "
            f"case={labels[1]!r}."
        )
    groups = split_by_case(labels, is_second, case)
    if min(len(groups.cases), len(groups.controls)) < 2:
        raise InputError(f"There are {groups}. Each group needs at least 2 rows.")
    return table, groups


def suggest_case_labels(y: Table) -> tuple[Hashable, Hashable]:
    """Guess (control, case). The caller should display the guess and let the user swap it."""
    return order_classes(read_two_classes(y)[0])
