"""The base class of all multiscale bootstrap results."""

from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
from numpy.typing import ArrayLike

from statscope.bootstrap.checkpoint import FilePath, Problem, SavedRun
from statscope.bootstrap.resampling import (
    NARROW_SIZES,
    WIDE_SIZES,
    HitCounts,
    compute_resample_sizes,
)
from statscope.bootstrap.scaling import FITS, ScalingFit, fit_scaling
from statscope.checks import FloatArray, IntArray, check_choice
from statscope.errors import InputError
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MultiscaleResult(PrintableResult):
    """Hit counts at several scales.

    Attributes
    ----------
    tally : HitCounts
        The raw counts.
    n_rows : int
        The sample size n.
    seed : int
        Pass it as ``rng`` to reproduce the run.
    fit : str
        The scaling model; see `fit_scaling`.
    requested : int
        The requested number of replicates per scale.
    device : str
        What computed the replicates: "cpu", "gpu", "hybrid" or "dask", or several joined by "+".
    problem : Problem or None
        The settings and input hashes that a saved run is checked against.
    """

    tally: HitCounts
    n_rows: int
    seed: int
    fit: str
    requested: int
    device: str = "cpu"
    problem: Problem | None = None

    @property
    def n_resamples(self) -> int:
        """Replicates drawn per scale."""
        return self.tally.drawn

    @property
    def n_valid(self) -> IntArray:
        """The number of valid replicates per scale."""
        return self.tally.valid

    @property
    def relative_sizes(self) -> FloatArray:
        """The ratios m/n that were used."""
        return self.tally.sizes / self.n_rows

    @property
    def progress(self) -> float:
        """The fraction of the requested replicates that has been drawn."""
        return self.n_resamples / self.requested

    @property
    def partial(self) -> str:
        """A description of the progress of an incomplete run; empty for a complete one."""
        description = f"{self.n_resamples:,} of {self.requested:,} replicates per scale"
        return description if self.progress < 1 else ""

    def provenance(self) -> dict[str, object]:
        """Return the settings that reproduce the run.

        Returns
        -------
        dict
            The device, fit, replicate count, relative sizes, seed and package version.
        """
        return {
            **({"partial": self.partial} if self.partial else {}),
            "device": self.device,
            "fit": self.fit,
            "n_resamples": self.n_resamples,
            "relative_sizes": " ".join(f"{ratio:.15g}" for ratio in self.relative_sizes),
            "seed": self.seed,
            "statscope": version("statscope"),
        }

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the settings, seed and counts as JSON, for `reopen`.

        Parameters
        ----------
        path : path
            Written atomically. A saved run at this path is replaced.
        overwrite : bool, default False
            Replace a file of any other kind too, instead of raising `InputError`.
        """
        self.as_saved().save(path, overwrite=overwrite)

    def as_saved(self) -> SavedRun:
        """Return the run without its input.

        Returns
        -------
        SavedRun
            The contents of the file that `save` writes.
        """
        if self.problem is None:
            raise InputError(f"A {type(self).__name__} cannot be saved or extended.")
        return SavedRun(
            self.problem, self.tally, self.n_rows, self.seed, self.fit, self.requested, self.device
        )

    def _fit_counts(self, counts: IntArray, observed: ArrayLike) -> ScalingFit:
        has_valid = self.n_valid > 0
        return fit_scaling(
            counts[:, has_valid],
            n_resamples=self.n_valid[has_valid],
            relative_sizes=self.relative_sizes[has_valid],
            observed=observed,
            fit=self.fit,
        )

    def _format_provenance(self) -> str:
        sizes = " ".join(f"{ratio:.4g}" for ratio in self.relative_sizes)
        record = self.provenance() | {"relative_sizes": sizes}
        return "; ".join(f"{name} {value}" for name, value in record.items())


def choose_resample_sizes(n_rows: int, relative_sizes: ArrayLike | None, fit: str) -> IntArray:
    """Return the resample sizes for ``relative_sizes``, or else the default ones of ``fit``."""
    defaults = WIDE_SIZES if check_choice(fit, "fit", FITS) == "wide" else NARROW_SIZES
    ratios = np.maximum(defaults, 2 / n_rows) if relative_sizes is None else relative_sizes
    return compute_resample_sizes(n_rows, ratios)
