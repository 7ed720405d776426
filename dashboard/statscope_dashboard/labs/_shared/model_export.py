"""A fitted linear model as one equation in the units of the user's own columns."""

import numpy as np
import pandas as pd

from statscope_dashboard.frame.data.data_settings import DataSettings

INTERCEPT, THRESHOLD = "(intercept)", "(threshold)"
MAX_PRINTED_TERMS = 12


def build_model_table(
    coef: pd.Series, intercept: float, settings: DataSettings, predicts: str
) -> pd.DataFrame:
    """The intercept and the nonzero coefficients, with any standardisation undone.

    ``transform`` says whether a coefficient multiplies its column or the column's natural
    logarithm, and ``predicts`` what the sum of the terms is.
    """
    coef, prepared = coef[coef != 0], None if settings.is_simulated else settings.prepared
    if prepared is not None and prepared.scale is not None and prepared.center is not None:
        coef = coef / prepared.scale[coef.index]
        intercept -= float(coef @ prepared.center[coef.index])
    transform = "log" if prepared is not None and settings.log else "none"
    columns = {
        "coef": np.append(intercept, coef),
        "transform": ["none", *[transform] * len(coef)],
        "predicts": predicts,
    }
    return pd.DataFrame(columns, pd.Index([INTERCEPT, *coef.index], name="term"))


def format_equation(model: pd.DataFrame) -> str:
    """A table from `build_model_table` as a note."""
    text = f"The model: {model['predicts'].iloc[0]} = {model['coef'].iloc[0]:.6g}"
    terms = model.iloc[1:]
    for name, coef, transform, _ in terms.head(MAX_PRINTED_TERMS).itertuples():
        variable = f"log({name})" if transform == "log" else name
        text += f" {'−' if coef < 0 else '+'} {abs(coef):.6g} × {variable}"
    omitted = len(terms) - MAX_PRINTED_TERMS
    return text + (f" + {omitted:,} more terms, listed in model.csv." if omitted > 0 else ".")
