"""Reading a table as people really save it."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from statscope.checks import check_choice, check_integer
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.io import body, cells, files, labels, parsing
from statscope.io.formats import parse_declaration
from statscope.io.formats.declaration import Declaration
from statscope.io.identifiers import find_zero_padded_columns, is_likely_id
from statscope.io.layout import (
    SEPARATORS,
    HeaderRow,
    Layout,
    are_years,
    find_layout,
    find_separator,
    sample_rows,
)
from statscope.io.notes import ReadingLog
from statscope.io.notes import ReadingWarning as ReadingWarning
from statscope.io.quotes import escape_stray_quotes
from statscope.io.summary_rows import refuse_summary_rows
from statscope.preprocessing.roles import ANNOTATION_COLUMNS_KEY
from statscope.results import PrintableResult, format_truncated_list


@dataclass(frozen=True, repr=False, eq=False)
class Reading(PrintableResult):
    """A table, and how its file was parsed.

    Attributes
    ----------
    table : DataFrame
    description : str
        The shape, encoding, separator, header row and decimal mark.
    notes : tuple of str
        All that was left out or changed.
    warnings : tuple of str
        The notes that `read_table` passes on as a `ReadingWarning`.
    """

    table: pd.DataFrame
    description: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [self.description, *self.notes], self.table.head()


def read_table(
    source: files.Source,
    *,
    sheet: str | None = None,
    header_row: HeaderRow = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_rows: Collection[int] | None = None,
    missing: Sequence[str] = (),
    text_columns: Sequence[str] = (),
    similar_labels: str | None = None,
    max_bytes: int | None = None,
) -> pd.DataFrame:
    """Read delimited text or a workbook, compressed or not.

    A first column of unique labels under an empty header becomes the index.

    Parameters
    ----------
    source : path or bytes
    sheet, header_row, decimal, separator, encoding : optional
        As in `inspect_table`. Detected by default.
    skip_rows, missing, text_columns, similar_labels, max_bytes : optional
        As in `inspect_table`.

    Returns
    -------
    DataFrame

    Raises
    ------
    InputError
        If the file is invalid, too large or ambiguous. The message names the option to set.

    Warns
    -----
    ReadingWarning
        If a heuristic left out rows, rescaled values or guessed the encoding.

    Examples
    --------
    >>> read_table(b"dose;effect\\n1;0,5\\n2;0,75")["effect"].tolist()
    [0.5, 0.75]
    """
    reading = inspect_table(
        source,
        sheet=sheet,
        header_row=header_row,
        decimal=decimal,
        separator=separator,
        encoding=encoding,
        skip_rows=skip_rows,
        missing=missing,
        text_columns=text_columns,
        similar_labels=similar_labels,
        max_bytes=max_bytes,
    )
    if reading.warnings:
        warnings.warn(" ".join(reading.warnings), ReadingWarning, stacklevel=2)
    return reading.table


def inspect_table(
    source: files.Source,
    *,
    sheet: str | None = None,
    header_row: HeaderRow = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    skip_rows: Collection[int] | None = None,
    missing: Sequence[str] = (),
    text_columns: Sequence[str] = (),
    similar_labels: str | None = None,
    max_bytes: int | None = None,
) -> Reading:
    """`read_table`, with an account of the reading. Rows are counted from 1, as in a spreadsheet.

    Parameters
    ----------
    source : path or bytes
    sheet : str, optional
        Needed if several sheets hold data.
    header_row : int or "none", optional
        The row of the columns' names.
    decimal : {".", ","}, optional
    separator : {"\\t", ";", ",", "|", " "}, optional
    encoding : str, optional
        Any of Python's, such as "cp932".
    skip_rows : list of int, optional
        Rows to leave out, such as units or totals. An empty list keeps a row that looks like one.
    missing : list of str
        Further spellings of a missing value, such as "-999".
    text_columns : list of str
        Columns to keep as text. Only empty cells and ``missing`` are missing there, not "NA".
    similar_labels : {"merge", "keep"}, optional
        For labels that differ only in letter case, width, spacing or a final full stop. Without
        it, a method refuses to use such labels as classes, groups, categories or nodes.
    max_bytes : int, optional
        The limit on the file, and on its text after decompression. The default is 400 MB.

    Returns
    -------
    Reading

    Raises
    ------
    InputError
        If the file is invalid, too large or ambiguous. The message names the option to set.

    Examples
    --------
    >>> inspect_table(b"x,y\\n1,2\\n3,4").table.shape
    (2, 2)
    """
    check_choice(similar_labels, "similar_labels", [None, *labels.SIMILAR_LABEL_CHOICES])
    check_choice(decimal, "decimal", [None, ".", ","])
    check_choice(separator, "separator", [None, *SEPARATORS])
    if max_bytes is not None:
        max_bytes = check_integer(max_bytes, "max_bytes", 1, 2**40)
    if not isinstance(skip_rows, Collection | None):
        raise InputError(f"skip_rows must be a list of row numbers, such as [{skip_rows}].")
    requested_rows = {
        check_integer(row, "each of skip_rows", 1, files.MAX_CELLS)
        for row in (() if skip_rows is None else skip_rows)
    }
    log = ReadingLog()
    declared, encoded, origin, stored_mark = _load_text(
        source, sheet, encoding, separator, decimal, header_row, max_bytes, log
    )
    text, separator = declared.text, declared.separator or ","
    skipped = requested_rows.union(declared.metadata_rows)
    header_row, declared_names = declared.header_row, declared.column_names
    sample = sample_rows(text, separator, skipped)
    if not sample or "\0" in text:
        raise InputError("The file holds no table: it is empty, or is not text.")
    layout = find_layout(sample, header_row)
    layout.header[: len(declared_names)] = declared_names[: len(layout.header)]
    if header_row is None:
        _note_numeric_header(layout, log)
    names = _deduplicate_names(layout.header, log)
    verbatim = [
        names.index(check_choice(name, "each of text_columns", names))
        for name in _as_strings(text_columns)
    ]
    as_text = [*verbatim, *range(min(declared.annotation_count, len(names)))]
    missing = _as_strings(missing)
    missing_values = _list_missing_values(layout, verbatim, as_text, missing)
    numbers = [j for j in layout.number_columns if j not in as_text]
    sampled_columns = ((names[j], [row[j] for row in layout.body]) for j in numbers)
    mark = decimal or stored_mark or cells.detect_decimal_mark(sampled_columns, separator)
    usual_mark = "," if separator == ";" else "."

    parse = partial(
        parsing.parse_delimited_text,
        encoded,
        separator,
        mark or usual_mark,
        layout,
        skipped,
        missing_values,
    )
    read_as_text = partial(parse, only_text=True)
    if padded := find_zero_padded_columns(layout, numbers, encoded, separator, read_as_text):
        log.add_note(
            "Columns kept as text for leading zeros: "
            f"{format_truncated_list([names[j] for j in padded])}.",
            is_warning=not all(is_likely_id(j, names[j]) for j in padded),
        )
    table = parse(as_text := [*as_text, *padded])
    table = body.drop_non_data_rows(table, text, separator, layout, skipped, log)
    if requested_rows:
        log.add_note(f"Skipped rows left out: {format_truncated_list(sorted(requested_rows))}.")
    if not layout.header[0] and header_row != "none":
        as_text.append(0)  # unnamed labels may well be a mixture of numbers and words
    converted: dict[int, pd.Series] = {}
    grouped: list[str] = []
    for j in body.find_unparsed_columns(table, missing):
        raise_if_cancelled()
        parsed = table[j]
        column = body.strip_text(parsed, mark or usual_mark, missing_values[j])
        if j not in as_text:
            column = body.convert_numbers(
                column, names[j], mark, usual_mark, decimal is not None, grouped
            )
        if column is not parsed:
            converted[j] = column
    if grouped:
        note = f"Thousands separators were removed in: {format_truncated_list(grouped)}."
        log.add_note(note, is_warning=decimal is None)
    table = body.replace_columns(table, pd.DataFrame(converted, copy=False))
    if skip_rows is None and not declared.annotation_count:
        refuse_summary_rows(table)
    if skip_rows is None and declared.row_count not in (None, len(table)):
        raise InputError(
            f"The {declared.format_name} file declares {declared.row_count:,} rows of data, but "
            f"has {len(table):,}. Correct it, or set skip_rows to [] to read the rows that it has."
        )
    table = _assign_labels(table, names, layout, header_row != "none", log)
    if declared.has_index and names[0] in table:
        table = table.set_index(names[0])
    table = labels.with_settled_labels(table, similar_labels, log)
    if annotations := names[1 : declared.annotation_count]:
        log.add_note(f"Annotation columns, kept as text: {format_truncated_list(annotations)}.")
        table.attrs[ANNOTATION_COLUMNS_KEY] = annotations

    if declared_names:
        header = f"names from the {'format' if declared.format_name else 'last comment'}"
    else:
        header = "no header" if header_row == "none" else f"header in row {layout.first_row - 1}"
    mark_name = "decimal comma" if (mark or usual_mark) == "," else "decimal point"
    details = ", ".join(filter(None, [declared.format_name, origin, header, mark_name]))
    description = f"{len(table):,} rows and {table.shape[1]:,} columns ({details})."
    return Reading(table, description, tuple(log.notes), tuple(log.warnings))


def _load_text(
    source: files.Source,
    sheet: str | None,
    encoding: str | None,
    separator: str | None,
    decimal: str | None,
    header_row: HeaderRow,
    max_bytes: int | None,
    log: ReadingLog,
) -> tuple[Declaration, bytes, str, str | None]:
    """The text with its separator, its UTF-8, its origin, and the mark of a workbook's numbers."""
    raw, stored_mark = files.load_bytes(source, max_bytes), None
    if is_workbook := files.is_workbook(raw):
        text, origin, has_fractions = files.convert_sheet_to_csv(
            raw, sheet, decimal or ".", max_bytes
        )
        separator, stored_mark = ",", "." if has_fractions else None
    else:
        text, origin = files.decode_text(raw, encoding)
        if not (encoding or origin.startswith("utf")):
            _note_encoding(text, origin, log)
    decoded = text
    text = files.normalize_newlines(text)
    if hint := re.match(r'"?sep=([\t -~])"?\n', text):  # Excel's own hint
        separator, text = separator or hint[1], text[hint.end() - 1 :]
    declared = parse_declaration(text, separator, decimal, header_row)
    for note in (*declared.notes, *declared.warnings):
        log.add_note(note, is_warning=note in declared.warnings)
    separator = separator or declared.separator or find_separator(declared.text, decimal)
    if is_workbook:
        origin = f"sheet '{origin}'"
        return replace(declared, separator=separator), declared.text.encode(), origin, stored_mark
    text = escape_stray_quotes(declared.text, separator, log)
    # Unchanged ASCII, the usual large file, is spared a copy.
    is_unchanged = text is decoded and origin == "utf-8" and len(raw) == len(text)
    encoded = raw if is_unchanged else text.encode()
    origin = f"{origin}, {SEPARATORS.get(separator, 'one column')}"
    return replace(declared, text=text, separator=separator), encoded, origin, None


def _note_encoding(text: str, encoding: str, log: ReadingLog) -> None:
    if first := re.search(r"[^\0-\x7f][^\r\n\t,;]{0,30}", text):
        prefix = re.split(r"[\r\n\t,;]", text[max(first.start() - 20, 0) : first.start()])[-1]
        log.add_note(
            f"The encoding was detected as {encoding}, which gives the label '{prefix}{first[0]}'. "
            "If that is garbled, set encoding.",
            is_warning=True,
        )


def _note_numeric_header(layout: Layout, log: ReadingLog) -> None:
    names = [layout.header[j] for j in layout.number_columns]
    if layout.header[0] and names and all(map(cells.is_number, names)):
        log.add_note(
            f"The numbers in row {layout.first_row - 1} were read as column names. "
            "Set header_row to 'none' if they are data.",
            is_warning=not are_years(names),
        )


def _as_strings(values: object) -> list[str]:
    """A list option. One string or number is one item."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [] if values is None else [values]
    return [str(value) for value in values]


def _list_missing_values(
    layout: Layout, verbatim: list[int], as_text: list[int], missing: Sequence[str]
) -> dict[int, frozenset[str]]:
    """The spellings of a missing value, by column."""
    anywhere = cells.MISSING_CODES.union(missing)
    # Telling pandas the spellings in use spares a slow pass over each column that has one.
    among_numbers = anywhere.union(filter(cells.is_missing, set().union(*layout.body)))
    return (
        dict.fromkeys(range(len(layout.header)), anywhere)
        | dict.fromkeys(set(layout.number_columns).difference(as_text), among_numbers)
        | dict.fromkeys(verbatim, frozenset({"", *missing}))
    )


def _deduplicate_names(header: list[str], log: ReadingLog) -> list[str]:
    """Distinct names for the columns, and a note on those that had to change."""
    names = [" ".join(name.split("\n")) or f"column {j + 1}" for j, name in enumerate(header)]
    taken, seen, renamed = set(names), Counter[str](), []
    for j, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while (unique := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            names[j] = unique
            renamed.append(unique)
    if renamed:
        log.add_note(f"Repeated names were numbered: {format_truncated_list(renamed)}.")
    return names


def _assign_labels(
    table: pd.DataFrame, names: list[str], layout: Layout, has_header: bool, log: ReadingLog
) -> pd.DataFrame:
    """Name the rows and columns, and give whole numbers the same type in every kind of file."""
    unnamed = [j for j, name in enumerate(layout.header) if not name]
    if blank := [j for j in unnamed if table[j].isna().all()]:
        log.add_note(f"Empty columns left out: {format_truncated_list([j + 1 for j in blank])}.")
        table = table.drop(columns=blank)
    if table.empty:
        raise InputError("There are no rows of data under the header.")
    floats = table.select_dtypes(np.float64)
    candidates = floats.loc[:, _are_whole(floats.head(20))]
    table = body.replace_columns(table, candidates.loc[:, _are_whole(candidates)].astype(np.int64))
    first = table.iloc[:, 0]
    could_label = first.dtype.kind != "f" and first.notna().all()
    if (
        has_header
        and first.name in unnamed
        and table.shape[1] > 1
        and could_label
        and first.is_unique
    ):
        table.index = pd.Index(table.pop(first.name)).rename(None)
    elif layout.short_header:
        raise InputError(
            f"The header, row {layout.first_row - 1}, has one name too few, and the first column "
            "does not hold unique row names. Add the missing name."
        )
    else:
        table.index = pd.RangeIndex(len(table))
    table.columns = [names[j] for j in table.columns]
    return table


def _are_whole(floats: pd.DataFrame) -> np.ndarray:
    values = floats.to_numpy(float)
    return ((values == np.rint(values)) & (np.abs(values) < 2**53)).all(axis=0)
