import json
from pathlib import Path

import pandas as pd

REFERENCE_DIRECTORY = Path(__file__).parent / "reference"
FAMILY_DATA = {"gaussian": "linear.csv", "binomial": "logistic.csv"}


def read_json(name):
    return json.loads((REFERENCE_DIRECTORY / f"{name}.json").read_text())


def read_data(name):
    table = pd.read_csv(REFERENCE_DIRECTORY / FAMILY_DATA.get(name, name))
    return table.iloc[:, 1:], table.iloc[:, 0]
