"""The reader's ``similar_labels`` option."""

import numpy as np
import pandas as pd

from statscope.checks.labels import (
    UNSETTLED_LABELS_KEY,
    describe_similar_labels,
    factorize_normalized,
    select_text_columns,
)
from statscope.io.body import replace_columns
from statscope.io.notes import ReadingLog
from statscope.results import format_truncated_list

SIMILAR_LABEL_CHOICES = ("merge", "keep")


def with_settled_labels(table: pd.DataFrame, choice: str | None, log: ReadingLog) -> pd.DataFrame:
    """Merge similar labels, keep them apart, or mark the table for `require_settled_labels`."""
    if choice is None and (message := describe_similar_labels(table)):
        log.add_note(message, is_warning=True)
        table.attrs[UNSETTLED_LABELS_KEY] = True
    if choice != "merge":
        return table
    text = select_text_columns(table)
    codes, labels = pd.factorize(text.to_numpy(object).ravel())  # a missing value is -1
    words = factorize_normalized(labels)
    if words.max(initial=-1) + 1 == len(labels):
        return table
    codes = codes.reshape(text.shape)
    counts = np.bincount(codes[codes >= 0])
    spellings = pd.DataFrame({"label": labels, "word": words, "count": counts})
    by_count = spellings.sort_values("count", ascending=False, kind="stable")
    usual = by_count.groupby("word")["label"].transform("first").sort_index().to_numpy()
    log.add_note(
        "Labels merged with their commonest spelling: "
        f"{format_truncated_list(labels[usual != labels])}."
    )
    merged = np.append(usual, np.nan)[codes]
    return replace_columns(table, pd.DataFrame(merged, text.index, text.columns))
