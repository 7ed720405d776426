"""What a column's name says about its role."""

import re
from collections.abc import Hashable

_ID_WORDS = frozenset({"id", "ids", "identifier", "uid", "uuid", "番号", "编号"})
_NUMBER_WORDS = frozenset({"no", "nr", "num", "number", "code", "key"})
_ID_NAMES = frozenset({"accession", "barcode", "eid", "entrez", "mrn", "pid", "seqn", "usubjid"})
# Things that are numbered. A column of integers with such a name does not measure anything.
_ENTITIES = frozenset(
    {"animal", "customer", "donor", "entrez", "feature", "gene", "individual", "item", "mouse"}
    | {"obs", "observation", "participant", "pat", "patient", "person", "probe", "pt", "record"}
    | {"respondent", "row", "sample", "serial", "specimen", "student", "subj", "subject", "user"}
    | {"case", "transcript"}
)
# These number the rows only if no value repeats: `site` can also be one of a trial's hospitals.
_COUNTER_NAMES = frozenset({"idx", "index", "pattern", "pos", "position", "site", "unnamed"})
_TIME_WORDS = frozenset(
    {"date", "datetime", "day", "month", "time", "timestamp", "week", "year", "日付", "日時"}
)
_SOURCE_WORDS = frozenset({"from", "sender", "source", "src"})
_TARGET_WORDS = frozenset({"destination", "dst", "receiver", "recipient", "target", "to"})
_RESPONSE_NAMES = frozenset({"class", "diagnosis", "label", "outcome", "response", "target", "y"})
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


def split_words(name: Hashable) -> list[str]:
    """The lower-case words of a name, such as ["gene", "id"] for "GeneID" or "gene_id"."""
    return re.findall(r"[^\W_]+", _CAMEL_CASE_BOUNDARY.sub(" ", str(name)).lower())


def is_identifier_name(name: Hashable) -> bool:
    """Whether integers or labels under this name identify something, even if they repeat."""
    words = split_words(name)
    joined = "".join(words)
    return bool(words) and (
        words[-1] in _ID_WORDS
        or joined in _ID_NAMES
        or joined.removesuffix("id") in _ENTITIES
        or all(word in _ENTITIES for word in words)
        or (words[0] in _ENTITIES and words[-1] in _NUMBER_WORDS)
    )


def is_counter_name(name: Hashable) -> bool:
    """Whether distinct integers under this name number the rows."""
    words = split_words(name)
    return (
        not words  # such as "#"
        or words[0] in _ID_WORDS | _COUNTER_NAMES
        or (len(words) == 1 and words[0] in _NUMBER_WORDS)
    )


def is_time_name(name: Hashable) -> bool:
    """Whole words only: "candidate" is not a date."""
    return not _TIME_WORDS.isdisjoint(split_words(name))


def is_source_name(name: Hashable) -> bool:
    return _starts_with(name, _SOURCE_WORDS)


def is_target_name(name: Hashable) -> bool:
    return _starts_with(name, _TARGET_WORDS)


def is_response_name(name: Hashable) -> bool:
    return "".join(split_words(name)) in _RESPONSE_NAMES


def _starts_with(name: Hashable, first_words: frozenset[str]) -> bool:
    words = [word for word in split_words(name) if word not in ("id", "node", "name")]
    return len(words) == 1 and words[0] in first_words
