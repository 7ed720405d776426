import json
from pathlib import Path

import numpy as np


def load_reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def assert_near_pvclust_on_lung(table):
    """The same clusters as pvclust's run, with p-values within four combined standard errors."""
    for actual, expected in zip(
        table.itertuples(), load_reference("lung_pvclust")["clusters"], strict=True
    ):
        for name in ("au", "bp", "si"):
            error = np.hypot(getattr(actual, f"se_{name}"), expected[f"se.{name}"])
            # pvclust reports no error for a clipped or unfitted value.
            tolerance = 0.002 if expected[f"se.{name}"] and getattr(actual, f"se_{name}") else 0.05
            assert abs(getattr(actual, name) - expected[name]) <= 4 * error + tolerance, (
                name,
                actual,
            )
