"""Keeps drawn templates on disk, so that a later start need not wait for HoloViews."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import joblib

from statscope.compute import CACHE_ROOT
from statscope_dashboard.frame import IN_NOTEBOOK

FOLDER = CACHE_ROOT / "templates"
MAX_TEMPLATES = 500  # of about 25 kB; the examples and lessons need about 100


def stored(draw: Callable[..., str], *arguments: object) -> str:
    """What ``draw`` gave for these arguments before, or else what it gives now."""
    if IN_NOTEBOOK:  # where a user's own HoloViews defaults would be drawn into it
        return draw(*arguments)
    store = joblib.Memory(FOLDER, verbose=0)

    @store.cache
    def drawn(edition: str, structure: str) -> str:
        store.reduce_size(items_limit=MAX_TEMPLATES - 1)
        return draw(*arguments)

    return str(drawn(_edition(), repr(arguments)))


@cache
def _edition() -> str:
    """Changes whenever the code that draws does."""
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return f"{hashlib.sha256(sources).hexdigest()} {version('bokeh')} {version('holoviews')}"
