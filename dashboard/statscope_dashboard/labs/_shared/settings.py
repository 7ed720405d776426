"""Declaring a lab's settings, and passing them on to the library."""

from typing import Any

import pandas as pd
import param

from statscope import Role, infer_roles


def make_seed_parameter(
    default: int = 1, label: str = "Seed", doc: str = "The seed of the random numbers."
) -> param.Integer:
    return param.Integer(default, bounds=(0, 2**31 - 1), label=label, doc=doc)


def find_label_columns(table: pd.DataFrame, names: list[Any], max_labels: int) -> list[Any]:
    """Those of these columns that hold from 2 to ``max_labels`` classes."""
    roles = infer_roles(table[names]) if names else pd.Series()
    classes = roles.index[roles.isin([Role.BINARY, Role.CATEGORICAL])]
    return [name for name in classes if 2 <= table[name].nunique() <= max_labels]
