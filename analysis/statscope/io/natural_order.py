"""Ordering numbered names as 1, 2, 10, where a shell or a file dialog gives 1, 10, 2."""

import re
from collections.abc import Sequence


def undo_alphabetical_order(names: Sequence[str]) -> list[int]:
    """The indices of ``names`` in natural order if they are in alphabetical order.

    Any other order was chosen by the caller, and is kept. Collation depends on the locale: some
    ignore letter case and punctuation.
    """
    indices = list(range(len(names)))
    collations = (names, [name.casefold() for name in names], map(_strip_punctuation, names))
    is_alphabetical = any(keys == sorted(keys) for keys in map(list, collations))
    if not is_alphabetical:
        return indices
    parts = [re.split(r"(\d+)", name) for name in names]
    # Only names that differ in nothing but their numbers change positions, among themselves.
    series: dict[tuple[str, ...], list[int]] = {}
    for index in indices:
        series.setdefault(tuple(parts[index][::2]), []).append(index)
    for members in series.values():
        ordered = sorted(members, key=lambda index: list(map(int, parts[index][1::2])))
        for position, index in zip(members, ordered, strict=True):
            indices[position] = index
    return indices


def _strip_punctuation(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
