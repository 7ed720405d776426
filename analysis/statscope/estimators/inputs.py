"""scikit-learn's validation of an estimator's input, with the checks that it lacks."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import validation
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from statscope.checks import FloatArray, as_frame, require_complete, to_pandas
from statscope.checks.labels import require_settled_labels
from statscope.errors import InputError


def validate_data(estimator: BaseEstimator, *data: Any, **options: Any) -> Any:
    """Also reject masked cells and categorical columns, which scikit-learn reads as numbers."""
    if isinstance(X := to_pandas(data[0]), pd.DataFrame):
        for name in X.select_dtypes("category"):
            raise InputError(
                f"Column '{name}' is categorical, and an estimator needs a coefficient per column. "
                "Put scikit-learn's OneHotEncoder before it."
            )
    for part in data:
        require_settled_labels(part)
        if isinstance(part, np.ma.MaskedArray):
            require_complete(as_frame(part))
    return validation.validate_data(estimator, *data, **options)


def attach_feature_names(estimator: BaseEstimator, values: FloatArray) -> pd.DataFrame:
    """Label validated values with the feature names, so that messages and results quote them."""
    return pd.DataFrame(values, columns=getattr(estimator, "feature_names_in_", None), copy=False)


def find_binary_classes(y: np.ndarray) -> np.ndarray:
    """The sorted labels of a classification target, of which there may be at most two."""
    check_classification_targets(y)
    if (kind := type_of_target(y)) != "binary":
        raise InputError(f"Only binary classification is supported, but y is {kind}.")
    return np.unique(y)
