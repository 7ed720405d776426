"""Putting time stamps in order, whether they are numbers, dates or text."""

import re

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from statscope.checks import IntArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError

NEEDS_TIMES = (
    "Attachment compares each edge with the degrees at the time it formed. A finished network "
    "does not show those, and an invented order makes any network look preferential."
)
BLOCK_STAMPS = 50_000  # parsed between two cancellation points
_DATE_FORMATS = [
    *(
        mark.join([*order, year])
        for mark in "/.- "
        for order in [("%m", "%d"), ("%d", "%m"), ("%d", "%b"), ("%b", "%d")]
        for year in ["%Y", "%y"]
    ),
    *("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y-%b-%d", "%Y年%m月%d日", "%d%b%Y", "%b %Y", "%b-%Y"),
]
_CLOCK_FORMATS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %I %p"]
# Each pattern and its replacement reduce several spellings to one that the formats above read.
_NORMALIZATIONS = {
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ": "",
    r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?:\.( ))?": r"\1\2",
    r"(?i)(\d)(?:st|nd|rd|th)\b": r"\1",
    r"(?i)(\d)[ \xa0\u202f]?([ap])\.?m\.?$": r"\1 \2m",
    r",? at |,? +": " ",
}
_NEEDS_NORMALIZATION = re.compile(r"[A-Za-z,]|  ")


def rank_times(times: pd.Series) -> IntArray:
    """Each stamp's rank among the distinct times."""
    codes, stamps = pd.factorize(times)
    if isinstance(stamps, pd.CategoricalIndex) and not stamps.ordered:
        stamps = pd.Index(stamps.to_numpy())
    if stamps.inferred_type in ("string", "mixed", "mixed-integer"):
        stamps = _read_text(stamps.astype(str).str.strip(), times.name)
    return _compute_ranks(stamps)[codes]


def _compute_ranks(stamps: pd.Index) -> IntArray:
    return pd.factorize(stamps, sort=True)[0]


def _read_text(texts: pd.Index, column: object) -> pd.Index:
    numbers = pd.to_numeric(texts, errors="coerce")
    if numbers.notna().all():
        return numbers
    if _parse_dates(texts[:1], ["ISO8601"]).notna().all():
        readings = [_parse_dates(texts, ["ISO8601"])]
    else:
        normalized = _normalize_spellings(texts)
        candidates = _list_formats(normalized[:1])
        readings = [_parse_dates(normalized, formats) for formats in candidates] or [
            _parse_dates(texts, [guess_datetime_format(texts[0]) or "ISO8601"])
        ]
    complete = [reading for reading in readings if reading.notna().all()]
    if not complete:
        best = min([*readings, numbers], key=lambda reading: reading.isna().sum())
        raise InputError(
            f"Column '{column}' holds '{texts[best.isna()][0]}', which cannot be read as a time "
            "like the others. Use numbers, or dates such as 2021-03-31 14:05."
        )
    if not np.array_equal(_compute_ranks(complete[0]), _compute_ranks(complete[-1])):
        raise InputError(
            f"Column '{column}' holds dates such as '{texts[0]}', whose order depends on whether "
            "the day or the month comes first. Write them as 2021-03-31."
        )
    return complete[0]


def _normalize_spellings(texts: pd.Index) -> pd.Index:
    patterns = [(re.compile(pattern), new) for pattern, new in _NORMALIZATIONS.items()]
    normalized = []
    for text in texts.tolist():
        raise_if_cancelled()
        for pattern, replacement in patterns if _NEEDS_NORMALIZATION.search(text) else ():
            text = pattern.sub(replacement, text)
        normalized.append(text)
    return pd.Index(normalized)


def _list_formats(first: pd.Index) -> list[list[str]]:
    """For each date format that fits the first stamp, that format with every clock format.

    One date format must fit every stamp: reading them one by one would swap days and months.
    """
    clocks = _CLOCK_FORMATS if ":" in first[0] or first[0].endswith("m") else [""]
    candidates = []
    for date in _DATE_FORMATS:
        if all(mark in first[0] for mark in re.sub("%.", "", date)):
            fitting = [
                clock for clock in clocks if _parse_dates(first, [date + clock]).notna().all()
            ]
            ordered = dict.fromkeys([*fitting, *_CLOCK_FORMATS])
            candidates += [[date + clock for clock in ordered]] if fitting else []
    return candidates


def _parse_dates(texts: pd.Index, formats: list[str]) -> pd.Index:
    """Each text by the first of ``formats`` that fits it, or NaT."""
    stamps = np.full(len(texts), np.datetime64("NaT", "us"))
    for start in range(0, len(texts), BLOCK_STAMPS):
        block = stamps[start : start + BLOCK_STAMPS]
        for form in formats:
            raise_if_cancelled()
            if len(unread := np.flatnonzero(np.isnat(block))):
                read = pd.to_datetime(texts[start + unread], format=form, errors="coerce", utc=True)
                block[unread] = read.tz_localize(None).to_numpy()
    return pd.Index(stamps)
