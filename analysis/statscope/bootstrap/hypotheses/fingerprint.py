"""Fingerprints of the data and the hypothesis function, to validate a saved run."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from statscope.bootstrap.checkpoint import Problem, SavedRun, encode_finding, hash_arrays, hash_json
from statscope.bootstrap.hypotheses.hypothesis_index import HypothesisIndex
from statscope.bootstrap.hypotheses.row_sampler import RowSampler
from statscope.bootstrap.legacy_floats import Converter
from statscope.errors import InputError

MAX_PROBES = 50
PROBE_DIGITS = 8
PROBE_HASH_KEY = "answers on the same resamples"


def fingerprint_problem(
    sampler: RowSampler,
    hypothesis: Callable[[Any], Any],
    hypothesis_index: HypothesisIndex,
    checkpoint: SavedRun | None,
    n_resamples: int,
    n_scales: int,
    map_probes: Callable[[Callable[[int], str], range], Iterable[str]],
) -> Problem:
    """Fingerprint the data and the function, whose outputs identify it better than its code.

    A new run probes the function on `MAX_PROBES` resamples, or as many as the run has if fewer. An
    extension repeats those probes. ``map_probes`` runs them where the replicates will run.
    """

    def hash_probe(index: int) -> str:
        rows = sampler.take_rows(sampler.draw_indices(0, sampler.n_rows, index, index + 1)[0])
        hits, valid_count = hypothesis_index.count_hits([hypothesis(rows)])
        hits_key = (
            sorted(map(format_label, hits)) if isinstance(hits, Counter) else hash_arrays(hits)
        )
        return hash_json([valid_count, hits_key])[:PROBE_DIGITS]

    if checkpoint is None:
        probes = list(map_probes(hash_probe, range(min(MAX_PROBES, n_resamples * n_scales))))
    else:
        probes = checkpoint.problem.hashes.get(PROBE_HASH_KEY, "").split()
        if n_resamples > checkpoint.tally.drawn:
            probes = list(map_probes(hash_probe, range(len(probes))))
    names = list(map(format_label, hypothesis_index.indices))
    observed = (
        sorted(names) if hypothesis_index.open_ended else [names, sorted(hypothesis_index.observed)]
    )
    hashes = {
        "data": hash_data(sampler),
        "groups": hash_arrays(sampler.groups),
        "answers on the data": hash_json(observed),
        PROBE_HASH_KEY: " ".join(probes),
    }
    return Problem("hypotheses", {"block_length": sampler.block_length}, hashes)


def hash_data(sampler: RowSampler, convert: Converter = np.asarray) -> str:
    """Hash every part of the data, after applying ``convert`` to its float64 arrays."""
    arrays = (array for part in sampler.parts for array in _to_numeric_arrays(part))
    return hash_arrays(*(convert(a) if a.dtype == np.float64 else a for a in arrays))


def _to_numeric_arrays(part: Any) -> list[np.ndarray]:
    """Return numeric arrays unchanged, and labels and other objects as the hash of their text."""
    if isinstance(part, pd.DataFrame):
        columns = [part.columns, *(column for _, column in part.items())]
        return [array for column in columns for array in _to_numeric_arrays(column)]
    array = np.asarray(part)
    if array.dtype.kind in "biufc":
        return [array]
    return [np.frombuffer(bytes.fromhex(hash_json([str(cell) for cell in array.flat])), np.uint8)]


def format_label(name: Hashable) -> str:
    """Return a label's text, identical in every process and after saving and loading."""
    try:
        return repr(encode_finding(name))
    except InputError:  # such as a date that labels a truth value
        return repr(name)
