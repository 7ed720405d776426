"""The JSON checkpoint from which a run can be resumed. docs/scaling.md specifies the format."""

import hashlib
import json
import re
from collections.abc import Hashable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from statscope.bootstrap.resampling import MAX_RESAMPLES, HitCounts
from statscope.checks import IntArray
from statscope.errors import InputError
from statscope.io.atomic import FilePath as FilePath
from statscope.io.atomic import write_atomically

FORMAT = "statscope-run"
VERSION = 1
ROUND_TRIP = "round-trip"
HASH_BLOCK_BYTES = 2**22


class CheckpointMismatchError(InputError):
    """The run to extend is not a prefix of the requested run."""


@dataclass(frozen=True)
class Problem:
    """Everything that a run's counts depend on, except its seed and its scales."""

    analysis: str
    settings: dict[str, Any]
    hashes: dict[str, str]  # each key completes the error message "other KEY"


@dataclass(frozen=True, eq=False)
class SavedRun:
    """The settings and counts of a multiscale bootstrap run, without its input.

    `load_run` and each result's ``as_saved`` return one. Pass it as ``extend`` to resume the run.

    Attributes
    ----------
    problem : Problem
        The ``analysis`` name, its ``settings``, and ``hashes`` of its input.
    tally : HitCounts
        The resample ``sizes``, the ``hits``, and the ``valid`` and ``drawn`` replicate counts.
    n_rows, seed, fit, requested, device
        As in `ClusterResult`.
    findings : tuple
        The labels of the rows of the counts, if the hypothesis function returns sets.
    has_legacy_floats : bool
        Whether the hashes may be of values from pandas' inexact float parser.

    Examples
    --------
    >>> from statscope import multiscale_bootstrap
    >>> result = multiscale_bootstrap(np.arange(20), lambda x: x.mean() > 9, n_resamples=5, rng=1)
    >>> result.as_saved().seed
    1
    """

    problem: Problem
    tally: HitCounts
    n_rows: int
    seed: int
    fit: str
    requested: int
    device: str
    findings: tuple[Hashable, ...] = ()
    has_legacy_floats: bool = False  # see `legacy_floats`

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that reproduce this run without drawing any replicate."""
        return self.problem.settings | {
            "fit": self.fit,
            "n_resamples": self.tally.drawn,
            "relative_sizes": self.tally.sizes / self.n_rows,
            "extend": self,
        }

    def check_extends_to(
        self, problem: Problem, sizes: IntArray, seed: int, n_resamples: int
    ) -> None:
        """Check that this run is a prefix of another.

        Parameters
        ----------
        problem, sizes, seed, n_resamples
            The other run's problem, resample sizes, seed and replicates per scale.

        Raises
        ------
        InputError
            A `CheckpointMismatchError` that names the first difference.
        """
        saved = self.problem
        mismatched = [
            name for name in problem.hashes if saved.hashes.get(name) != problem.hashes[name]
        ]
        differences = {
            f"another analysis, of {saved.analysis}": saved.analysis != problem.analysis,
            f"other settings, {saved.settings}": saved.settings != problem.settings,
            **{f"other {name}": True for name in mismatched},
            f"another seed, {self.seed}": self.seed != seed,
            "other relative sizes": not np.array_equal(self.tally.sizes, sizes),
            f"more than {n_resamples:,} replicates": self.tally.drawn > n_resamples,
        }
        for difference, differs in differences.items():
            if differs:
                raise CheckpointMismatchError(
                    f"The run to extend has {difference}. Start a new run instead."
                )

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the run as JSON, atomically.

        Parameters
        ----------
        path : path
            A saved run at this path is replaced.
        overwrite : bool, default False
            Replace a file of any other kind too, instead of raising `InputError`.
        """
        if not overwrite and Path(path).is_file() and not _is_replaceable(Path(path)):
            raise InputError(
                f"{path} is not a saved run, and saving would replace it. Choose another path, "
                "or pass overwrite=True."
            )
        run = {
            "analysis": self.problem.analysis,
            "settings": self.problem.settings,
            "hashes": self.problem.hashes,
            "n_rows": self.n_rows,
            "seed": str(self.seed),  # many JSON readers would round it
            "fit": self.fit,
            "requested": self.requested,
            "device": self.device,
            "sizes": self.tally.sizes.tolist(),
            "drawn": self.tally.drawn,
            "valid": self.tally.valid.tolist(),
            "counts": self.tally.hits.tolist(),
            "findings": [encode_finding(finding) for finding in self.findings],
        }
        header = {"format": FORMAT, "version": VERSION, "statscope": version("statscope")}
        if not self.has_legacy_floats:
            header["floats"] = ROUND_TRIP
        text = json.dumps(header | {"checksum": hash_json(run), "run": run})
        write_atomically(path, f"{text}\n".encode())


def _is_replaceable(path: Path) -> bool:
    """Whether a file is empty, as a new temporary file is, or declares itself a saved run."""
    with path.open("rb") as file:
        header = file.read(100)
    return not header or re.match(rb'\s*{\s*"format":\s*"%b"' % FORMAT.encode(), header) is not None


def load_run(path: FilePath) -> SavedRun:
    """Read the settings and counts of a saved run. `reopen` builds a result from them.

    Parameters
    ----------
    path : path
        A file written by the option ``save``, or by a result's ``save`` method.

    Returns
    -------
    SavedRun

    Raises
    ------
    InputError
        If the file is corrupt, is not a saved run, or has a newer format version.

    Examples
    --------
    >>> import tempfile
    >>> from statscope import multiscale_bootstrap
    >>> result = multiscale_bootstrap(np.arange(20), lambda x: x.mean() > 9, n_resamples=5)
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     result.save(f"{directory}/run.json")
    ...     load_run(f"{directory}/run.json").requested
    5
    """
    corrupt_message = f"{path} is damaged, or is not a run that statscope saved."
    try:
        document = json.loads(Path(path).read_bytes())
        is_run, file_version = document["format"] == FORMAT, int(document["version"])
        if (
            is_run
            and file_version == VERSION
            and document["checksum"] == hash_json(document["run"])
        ):
            return _decode_run(document["run"], document.get("floats") != ROUND_TRIP)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise InputError(corrupt_message) from error
    if is_run and file_version > VERSION:
        raise InputError(
            f"{path} has format version {file_version}, and this statscope reads up to version "
            f"{VERSION}. Upgrade statscope."
        )
    raise InputError(corrupt_message)


def _decode_run(run: dict[str, Any], has_legacy_floats: bool) -> SavedRun:
    sizes, valid = np.array(run["sizes"], np.int64), np.array(run["valid"], np.int64)
    hits = np.array(run["counts"], np.int64).reshape(len(run["counts"]), len(sizes))
    if valid.shape != sizes.shape or not valid.max() <= run["drawn"] <= MAX_RESAMPLES:
        raise InputError("The counts contradict each other.")
    return SavedRun(
        Problem(run["analysis"], dict(run["settings"]), dict(run["hashes"])),
        HitCounts(sizes, hits, valid, run["drawn"]),
        run["n_rows"],
        int(run["seed"]),
        run["fit"],
        run["requested"],
        run["device"],
        tuple(map(_decode_finding, run["findings"])),
        has_legacy_floats,
    )


def encode_finding(finding: Hashable) -> Any:
    """Encode a finding as JSON data, identically in every process."""
    if isinstance(finding, tuple):
        return [encode_finding(part) for part in finding]
    if isinstance(finding, frozenset):
        return {"set": sorted(map(encode_finding, finding), key=json.dumps)}
    scalar = finding.item() if isinstance(finding, np.number | np.bool_) else finding
    if scalar is None or isinstance(scalar, str | int | float):
        return scalar
    raise InputError(
        f"The finding {finding!r} cannot be saved. Let hypothesis return text, numbers, or tuples "
        "and frozensets of them."
    )


def _decode_finding(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset(map(_decode_finding, value["set"]))
    return tuple(map(_decode_finding, value)) if isinstance(value, list) else value


def hash_json(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def hash_arrays(*arrays: np.ndarray) -> str:
    """Hash the shapes and values, with all NaNs and both signed zeros canonicalised."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype.kind}{array.shape}".encode())
        for block in np.array_split(array, 1 + array.nbytes // HASH_BLOCK_BYTES):
            canonical = (
                np.where(np.isnan(block), np.nan, block + 0) if block.dtype.kind == "f" else block
            )
            digest.update(canonical.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
    return digest.hexdigest()
