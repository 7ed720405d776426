"""The spellings of numbers and missing values in a cell."""

import re
from collections.abc import Collection, Iterable, Sequence
from unicodedata import normalize

import pandas as pd

from statscope.errors import InputError

MISSING_CODES = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"})
# These are missing only among numbers: elsewhere "none" or "-" may be a category.
NUMERIC_MISSING_CODES = frozenset(
    {missing_code.lower() for missing_code in MISSING_CODES}
    | {"-", "--", "–", "—", ".", "?", "none", "missing", "n.a.", "n.a", "nd", "n.d.", "\\n"}
    | {"#div/0!", "#value!", "#num!", "#ref!", "#null!", "#nv"}
)
ENOUGH_VOTES = 10_000  # cells that show a decimal mark; a very wide table has many more
OTHER_MARK = {".": ",", ",": "."}


def _build_number_pattern(mark: str) -> str:
    point, groups = re.escape(mark), f"[{OTHER_MARK[mark]} '’]"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{groups}\d{{3}})+|\d+)"
    return rf"[+\-−]?(?:(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?|[iI]nf)"


NUMBER = {mark: re.compile(_build_number_pattern(mark)) for mark in ".,"}
ANY_NUMBER = re.compile("|".join(pattern.pattern for pattern in NUMBER.values()))
_PLAIN_NUMBERS = re.compile(r"(?:-?\d++(?:[.,]\d++)?+\0)++")


def is_number(cell: str) -> bool:
    """Whether a stripped cell is a number under either decimal mark."""
    return ANY_NUMBER.fullmatch(normalize("NFKC", cell)) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in NUMERIC_MISSING_CODES


def are_mostly_numbers(cells: Collection[str]) -> bool:
    if _PLAIN_NUMBERS.fullmatch("\0".join(cells) + "\0"):  # one match for the usual column
        return True
    numbers = sum(map(is_number, cells))
    others = len(cells) - numbers
    return numbers > 0 and (numbers >= others or numbers >= others - sum(map(is_missing, cells)))


def detect_decimal_mark(columns: Iterable[tuple[str, Sequence[str]]], separator: str) -> str | None:
    """The mark that the cells show, or None if they have neither. 1.234 alone shows nothing."""
    votes = dict.fromkeys(".,", 0)
    usual = "," if separator == ";" else "."
    marked, doubtful = False, []
    for name, column in columns:
        if sum(votes.values()) > ENOUGH_VOTES:
            break
        if "".join(column).isdecimal():
            continue
        has_whole_numbers = any(cell.isdecimal() and cell != "0" for cell in column)
        for cell in column:
            marks = [mark for mark in votes if NUMBER[mark].fullmatch(cell)]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks and ("." in cell or "," in cell):
                marked = True
                if usual not in cell or has_whole_numbers:
                    doubtful.append((cell, name))
    if any(votes.values()):
        return max(votes, key=lambda mark: votes[mark])
    if doubtful:
        raise build_decimal_error(*doubtful[0])
    return usual if marked else None


def build_decimal_error(cell: str, column: str) -> InputError:
    return InputError(
        f"In column '{column}', '{cell}' may have three decimals or be in the thousands. "
        "Set decimal to '.' or ','."
    )


def has_unambiguous_grouping(cells: pd.Series, mark: str) -> bool:
    """Whether a cell such as 1.200,5 or 1.200.300 shows that the other mark groups thousands."""
    group = re.escape(OTHER_MARK[mark])
    return bool(cells.str.contains(rf"{group}\d{{3}}[.,]", na=False).any())


def parse_numbers(cells: pd.Series, mark: str, *, thousands: bool) -> pd.Series:
    """Stripped cells as floats, with NaN for whatever is not a number under this decimal mark."""
    valid = cells.str.fullmatch(NUMBER[mark].pattern, na=False)
    if not thousands:
        valid &= ~cells.str.contains(OTHER_MARK[mark], regex=False, na=False)
    table = str.maketrans({"−": "-", mark: "."} | dict.fromkeys(f"{OTHER_MARK[mark]} '’", ""))
    return cells.where(valid).str.translate(table).astype(float)
