"""Where the table is in a text: its separator, its header, and which columns hold numbers."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from statscope.errors import InputError
from statscope.io.cells import are_mostly_numbers, is_missing, is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
ONE_COLUMN = "\x1f"  # a separator that no text holds
SAMPLE_ROWS = 200
SAMPLE_CELLS = 5_000
MIN_SAMPLE_ROWS = 8
_DECIMAL_COMMAS = re.compile(r"(?:[^\s,]*\d,\d[^\s,]*+|[^\s,]++|\s)++")

HeaderRow = int | Literal["none"] | None
Row = tuple[int, list[str]]
"""A row's number in the file, from 1, and its stripped cells."""


@dataclass(frozen=True)
class Layout:
    header: list[str]  # one name per column; "" where there is none
    first_row: int  # the number of the row after the header
    body: list[list[str]]  # the first rows of data, padded to the header's width
    number_columns: list[int]
    title_rows: list[int]
    named_width: int  # how many cells a row must have; any beyond them must be empty
    short_header: bool


def iterate_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty. Lines end in a newline alone."""
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            if any(stripped := [cell.strip() for cell in cells]):
                yield number, stripped
    except csv.Error:
        return  # a cell too long to be one: this is not the separator, or a quote never closes


def count_row_cells(text: str, separator: str, row_numbers: Collection[int]) -> dict[int, int]:
    """How many cells each of these rows has, unless it is empty."""
    lines = text.split("\n")
    if '"' in text and any(line.count('"') % 2 for line in lines):  # a cell spans lines
        return {
            number: len(cells)
            for number, cells in iterate_rows(text, separator)
            if number in row_numbers
        }
    numbers = sorted(row_numbers)
    chosen = "\n".join(lines[number - 1] for number in numbers)
    return {numbers[k - 1]: len(cells) for k, cells in iterate_rows(chosen, separator)}


def sample_rows(text: str, separator: str, skip: Collection[int] = ()) -> list[Row]:
    sample, cells, full_rows = [], 0, 0
    for row in iterate_rows(text, separator):
        if row[0] not in skip:
            sample.append(row)
            cells += len(row[1])
            full_rows += any(row[1][1:])
        if len(sample) >= SAMPLE_ROWS or (cells > SAMPLE_CELLS and full_rows >= MIN_SAMPLE_ROWS):
            break
    return sample


def find_separator(text: str, decimal: str | None) -> str:
    """The separator that splits the most rows alike. Spaces count only if nothing else does."""
    agreeing: dict[str, float] = {}
    for separator in SEPARATORS:
        if separator in text[:100_000] and not (separator == " " and agreeing):
            sample = sample_rows(text, separator)
            widths = Counter(len(cells) for _, cells in sample)
            width = max(widths, key=lambda width: (widths[width], width), default=1)
            if width > 1 and not (separator == "," and _are_commas_decimal(sample, decimal)):
                # Commas also stand in numbers and titles, so they lose a tie.
                agreeing[separator] = (widths[width] - (separator == ",") / 2) / len(sample)
    return max(agreeing, key=lambda separator: agreeing[separator], default=ONE_COLUMN)


def _are_commas_decimal(sample: list[Row], decimal: str | None) -> bool:
    """Whether commas stand only inside numbers, under a header that has none."""
    lines = [",".join(cells) for _, cells in sample]
    first = next((k for k, line in enumerate(lines) if re.search(r"\d,\d", line)), len(lines))
    body = lines[first:]
    if decimal == "." or not body or not all(map(_DECIMAL_COMMAS.fullmatch, body)):
        return False
    if not all(is_number(word) for line in body for word in line.split() if "," in word):
        return False
    if first and "," in lines[first - 1] and not is_number(lines[first - 1]):
        return False
    row_numbers = [line.partition(",")[0] for line in body] == [
        str(k + 1) for k in range(len(body))
    ]
    if decimal is None and " " not in body[0] and (row_numbers or not first):
        raise InputError(f"'{body[0]}' may be one number or two. Set decimal to ',' or '.'.")
    return True


def find_layout(sample: list[Row], header_row: HeaderRow) -> Layout:
    """Find the header, unless it is given, and line it up with the data."""
    if header_row == "none":
        position = -1
    elif header_row is None:
        position = _find_header(sample)
    else:
        position = next((k for k, (number, _) in enumerate(sample) if number == header_row), -1)
        if position < 0:
            raise InputError(f"header_row is {header_row}, but that row is empty or too far down.")
    number, names = sample[position] if position >= 0 else (0, [])
    body = [cells for _, cells in sample[position + 1 :]]
    if not body:
        raise InputError(f"There are no rows of data under the header, row {number}.")
    # R leaves out the name of its column of row names.
    overhanging = sum(len(cells) == len(names) + 1 for cells in body)
    short = bool(names) and 2 * overhanging > len(body) and any(any(c[len(names) :]) for c in body)
    names = [""] * short + names
    # Empty cells at the end of a row may be a trailing separator, which other rows lack.
    ends = sorted(map(_find_last_filled, body))
    named_width = max(_find_last_filled(names), ends[len(ends) // 2])
    width = max(len(names), *map(len, body))
    padded = [cells + [""] * (width - len(cells)) for cells in body]
    layout = Layout(
        header=names + [""] * (width - len(names)),
        first_row=number + 1,
        body=padded,
        number_columns=[
            j for j, column in enumerate(zip(*padded, strict=True)) if are_mostly_numbers(column)
        ],
        title_rows=[title for title, _ in sample[: max(position, 0)]],
        named_width=named_width,
        short_header=short,
    )
    if header_row is None:
        _check_header(layout, number, sample[position + 1][0])
    return layout


def _find_last_filled(cells: list[str]) -> int:
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)


def _find_header(sample: list[Row]) -> int:
    """The first row that is about as full as the data, and is not a title over a fuller one."""
    filled = [sum(map(bool, cells)) for _, cells in sample]
    worded = [not any(map(is_number, cells)) for _, cells in sample]
    usual = sorted(filled)[max(3 * (len(filled) - 1) // 4, len(filled) // 2)]
    for k, (_, cells) in enumerate(sample[:-1]):
        over_a_header = (
            worded[k + 1] and not all(worded[k + 1 :]) and _can_be_header(sample[k + 1][1])
        )
        if over_a_header and _is_over_annotations(cells, sample[k + 1][1]):
            return k
        is_title = over_a_header and (
            filled[k] < filled[k + 1]
            or not 1 < filled[k] <= max(filled[k + 1 :])
            or cells[0].startswith("#")
        )
        over_the_data = worded[k] and 2 * filled[k] > usual and not worded[k + 1]
        if (
            (filled[k] >= usual - 1 or over_the_data)
            and not is_title
            and (filled[k] > 1 or filled[k + 1] <= 2)
        ):
            return k
    return 0


def _is_over_annotations(cells: list[str], below: list[str]) -> bool:
    """Whether a row names the samples, with no corner label, above a row such as their classes."""
    names, annotations = [*filter(None, cells)], [*filter(None, below)]
    has_empty_corner = not cells[0] and _find_last_filled(cells) >= _find_last_filled(below)
    is_over_classes = len(set(annotations)) < len(annotations) <= len(names) + 1
    return len(names) > 1 and (has_empty_corner or is_over_classes)


def are_years(cells: Collection[str]) -> bool:
    """Whether the cells are two or more years, in ascending or descending order."""
    years = [int(cell) for cell in cells if re.fullmatch(r"(18|19|20|21)[0-9]{2}", cell)]
    steps = {(a < b) - (a > b) for a, b in pairwise(years)}
    return len(years) == len(cells) and steps in ({1}, {-1})


def are_ordered_names(cells: Collection[str]) -> bool:
    """Whether numbers are column names: years, or ten or more in order, such as wavelengths."""
    values = [float(cell) for cell in cells if re.fullmatch(r"-?\d+(\.\d+)?", cell)]
    is_ordered = len({a < b for a, b in pairwise(values)}) == 1 and len(set(values)) == len(cells)
    return are_years(cells) or (is_ordered and len(values) >= 10)


def _can_be_header(cells: list[str]) -> bool:
    """A lone cell that is missing, or contains a number, is a bad value, not a header."""
    words = [word for cell in cells for word in cell.split()]
    return sum(map(bool, cells)) > 1 or not any(
        is_missing(word) or is_number(word) for word in words
    )


def _check_header(layout: Layout, number: int, next_number: int) -> None:
    names = [layout.header[j] for j in layout.number_columns]
    if any(map(is_number, names)) and all(is_number(name) or is_missing(name) for name in names):
        over_row_names = not layout.header[0] and all(cells[0] for cells in layout.body)
        if not (over_row_names or are_ordered_names(names)):
            raise InputError(
                f"Row {number} holds numbers where names are expected. Set header_row to {number} "
                "if they are names, or to 'none' if they are data."
            )
    values_below = set() if names else set().union(*layout.body)
    if recurring := [cell for cell in layout.header if cell and cell in values_below]:
        raise InputError(
            f"'{recurring[0]}' in row {number} is also a value further down. Set header_row to "
            f"{number} if that row holds names, or to 'none' if it is data."
        )
    below = [layout.body[0][j] for j in layout.number_columns]
    units = "-" in layout.body[0] and all(map(is_missing, layout.body[0]))
    if units or (
        sum(not is_missing(cell) for cell in below) > 1 and not any(map(is_number, below))
    ):
        raise InputError(
            f"Rows {number} and {next_number} both look like headers. Set header_row to "
            f"{next_number}, or skip_rows to [{next_number}]."
        )
