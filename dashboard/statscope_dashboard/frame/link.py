"""A lab's settings as URL query parameters, and back. docs/links.md specifies the format."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import param

from statscope_dashboard.frame.data.data_model import DataLabModel
from statscope_dashboard.frame.data.upload import OWN
from statscope_dashboard.frame.model.lab_model import LabModel

VERSION = 1


def encode_lab(lab: LabModel) -> dict[str, str]:
    """Every setting, so that a link outlives a change of defaults. Columns go by position."""
    stopped = {name: _as_text(value) for name, value in lab.stopped_settings.items()}
    if not isinstance(lab, DataLabModel):
        return encode(lab, lab.get_setting_names()) | stopped
    withheld = [*lab.column_settings, *(lab.private_settings if lab.dataset == OWN else ())]
    texts = encode(lab, [name for name in lab.get_setting_names() if name not in withheld])
    for name in lab.column_settings if lab.raw_table is not None else lab.pending_columns:
        value, columns = getattr(lab, name), lab.get_column_choices(name)
        names = value if isinstance(value, list) else [] if value is None else [value]
        positions = lab.pending_columns.get(name) or columns.get_indexer_for(names).tolist()
        texts[name] = ",".join(str(position + 1) for position in positions if position >= 0)
    return texts | stopped


def encode_briefly(lab: LabModel) -> dict[str, str]:
    """Only what differs from a new lab with the same data, for a link to this same server."""
    data = {"dataset": lab.dataset} if isinstance(lab, DataLabModel) else {}
    defaults = encode_lab(type(lab)(**data))
    return data | {
        name: text for name, text in encode_lab(lab).items() if text != defaults.get(name)
    }


def restore_lab(lab: LabModel, texts: Mapping[str, str]) -> list[str]:
    """Apply a link's settings to a new lab. Returns the names that kept their defaults."""
    by_position = [name for name in getattr(lab, "column_settings", ()) if name in texts]
    others = {name: text for name, text in texts.items() if name not in by_position}
    values, rejected = decode(type(lab)(), others, lab.get_setting_names())
    lab.reset(**values)
    if isinstance(lab, DataLabModel):
        positions = {}
        for name in by_position:
            try:
                positions[name] = [int(word) - 1 for word in texts[name].split(",") if word]
            except ValueError:
                rejected.append(name)
        rejected += lab.set_columns(positions)
    return rejected


def encode(owner: param.Parameterized, names: Iterable[str]) -> dict[str, str]:
    return {name: _as_text(getattr(owner, name)) for name in names}


def decode(
    owner: param.Parameterized, texts: Mapping[str, str], names: Iterable[str]
) -> tuple[dict[str, Any], list[str]]:
    """Set each value on ``owner``. Return the accepted values and the rejected names."""
    values = {}
    for name in [name for name in names if name in texts]:
        try:
            value = _from_text(owner.param[name], texts[name])
            setattr(owner, name, value)
        except (ValueError, TypeError, KeyError, RecursionError):
            continue
        values[name] = value
    return values, [name for name in texts if name not in values]


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    text = json.dumps(
        value, separators=(",", ":"), default=lambda other: np.asarray(other).tolist()
    )
    return text[1:-1] if isinstance(value, tuple | list) else text


def _from_text(parameter: param.Parameter, text: str) -> Any:
    match parameter:
        case param.ListSelector() | param.List():
            return _parse_json(f"[{text}]")
        case param.Selector():
            return {_as_text(option): option for option in parameter.objects}[text]
        case param.Tuple():
            return tuple(_parse_json(f"[{text}]"))
        case param.String():
            return text
        case param.Boolean():
            return {"true": True, "false": False}[text.lower()]
    value = _parse_json(text)
    if isinstance(value, bool):
        raise TypeError("Expected a number, not a boolean, which Param would accept.")
    return value


def _parse_json(text: str) -> Any:
    return json.loads(text, parse_constant=int)  # int refuses NaN and Infinity
