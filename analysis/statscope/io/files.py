"""From a file's bytes to delimited text, within the limits on size."""

import bz2
import codecs
import encodings
import gzip
import lzma
import pkgutil
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import islice
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import chardet

from statscope.checks import check_choice
from statscope.errors import InputError
from statscope.io.workbooks import parse_workbook
from statscope.results import format_truncated_list

MAX_BYTES = 400_000_000  # also after decompression
MAX_CELLS = 30_000_000
MAX_COLUMNS = 200_000
ENCODING_SAMPLE_CELLS = 2000
_DECOMPRESSORS: dict[bytes, Callable[[BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_DECOMPRESSION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WORKBOOK_MEMBERS = frozenset({"[Content_Types].xml", "content.xml"})
_AUXILIARY_MEMBER = re.compile(r"\.|readme|licen[cs]e", re.IGNORECASE)
# A cell from its first non-ASCII byte on. The unit symbols ° ± ² µ belong to no language.
_NON_ASCII_CELL_END = re.compile(rb"[\x80-\xaf\xb3\xb4\xb6-\xff][^\r\n\t,;]*")

Source = str | PathLike[str] | bytes


def load_bytes(source: Source, limit: int | None = None) -> bytes:
    """The contents of a path, or the bytes given, unpacked if they are zip, gzip, bzip2 or xz."""
    limit = limit or MAX_BYTES
    if not isinstance(source, bytes):
        _check_bytes(Path(source).stat().st_size, limit)
        source = Path(source).read_bytes()
    _check_bytes(len(source), limit)
    try:
        if source.startswith(b"PK\x03\x04") and zipfile.is_zipfile(BytesIO(source)):
            source = _extract_table(source, limit)
        for signature, open_stream in _DECOMPRESSORS.items():
            if re.match(signature, source):
                source = open_stream(BytesIO(source)).read(limit + 1)
                break
    except InputError:
        raise
    # zipfile raises the last two for a damaged directory or file name, and for a password.
    except (*_DECOMPRESSION_ERRORS, ValueError, RuntimeError) as error:
        raise InputError(f"The compressed file is damaged or cut short: {error}.") from None
    _check_bytes(len(source), limit)
    return source


def _extract_table(raw: bytes, limit: int) -> bytes:
    """The one data file of a zip archive. A workbook is returned unchanged."""
    archive = zipfile.ZipFile(BytesIO(raw))
    if not _WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
        return raw
    members = [
        member
        for member in archive.infolist()
        if member.file_size and not _AUXILIARY_MEMBER.match(PurePosixPath(member.filename).name)
    ]
    if len(members) != 1:
        names = format_truncated_list([member.filename for member in members]) or "none"
        raise InputError(
            f"A zip archive must hold one table, but its files are: {names}. "
            "Extract the one to read."
        )
    member = members[0]
    # zipfile bounds the output of a read for these two methods only.
    if member.flag_bits & 1 or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise InputError(
            f"'{member.filename}' is encrypted, or compressed by a method other than Deflate. "
            "Extract it from the zip archive."
        )
    _check_bytes(member.file_size, limit)
    return archive.open(member).read(limit + 1)


def _check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"The table is larger than {limit // 10**6:,} MB, the most that is read. "
            "Keep fewer rows, columns or digits."
        )


def check_shape(rows: int, columns: int) -> None:
    """``rows`` does not count the header."""
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and at most {MAX_COLUMNS:,} fit.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns. At most {MAX_CELLS:,} cells "
            f"fit: {MAX_CELLS // columns:,} rows of this width."
        )


def decode_text(raw: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding, which chardet detects unless it is given."""
    is_ascii = raw.isascii()
    encoding = (
        encoding
        or chardet.detect(
            _sample_non_ascii_cells(raw, is_ascii),
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
            compat_names=False,
            empty_input_encoding="utf-8" if is_ascii else "cp1252",
        )["encoding"]
    )
    if encoding is None:
        raise InputError(
            "The file is neither a workbook nor text in a known encoding. "
            "Save it as CSV UTF-8, or set encoding."
        )
    try:
        return raw.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file cannot be read as {encoding} text: {error}. Set encoding."
        ) from None


def _sample_non_ascii_cells(raw: bytes, is_ascii: bool) -> bytes:
    """The input for chardet, whose language models are misled by a table's digits."""
    if b"\0" in raw[:1000]:  # UTF-16 and UTF-32 cannot be split at single bytes
        return raw
    matches = () if is_ascii else _NON_ASCII_CELL_END.finditer(raw)
    cells = (
        re.split(rb"[\r\n\t,;]", raw[max(match.start() - 40, 0) : match.start()])[-1] + match[0]
        for match in islice(matches, ENCODING_SAMPLE_CELLS)
    )
    return b" ".join(dict.fromkeys(cells))


@cache
def list_encodings() -> list[str]:
    """The canonical names of Python's codecs for text files."""
    names = set()
    for module in pkgutil.iter_modules(encodings.__path__):
        with suppress(LookupError, UnicodeError):  # not a text encoding, or not on this platform
            "a".encode(module.name)
            names.add(codecs.lookup(module.name).name)
    return sorted(names - {"charmap", "idna", "punycode", "raw-unicode-escape", "unicode-escape"})


def normalize_newlines(text: str) -> str:
    """Every line ending as a newline alone."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_workbook(raw: bytes) -> bool:
    """Whether the result of `load_bytes` is a workbook."""
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def list_sheets(raw: bytes, limit: int | None = None) -> list[str]:
    """A workbook's sheets; none for text."""
    if not is_workbook(raw):
        return []
    return list(parse_workbook(raw, limit or MAX_BYTES, names_only=True)[0]["sheet_names"])


def convert_sheet_to_csv(
    raw: bytes, name: str | None, decimal: str, limit: int | None
) -> tuple[str, str, bool]:
    """One sheet as comma-separated text, so that it is read by the same rules.

    Also its name, and whether it stores fractions as numbers: those are written with ``decimal``.
    """
    limit = limit or MAX_BYTES
    reply, text = parse_workbook(
        raw, limit, names_only=False, sheet=name, decimal=decimal, max_cells=MAX_CELLS
    )
    if name is not None:
        check_choice(name, "sheet", reply["sheet_names"])
    if len(found := reply["candidates"]) != 1:
        raise InputError(
            f"Several sheets hold data: {found}. Set sheet." if found else "The sheet is empty."
        )
    check_shape(*reply["shape"])
    _check_bytes(len(text), limit)
    return text.decode(), found[0], reply.get("has_fractions", False)
