"""The driver shared by all multiscale tests: resuming, resampling and checkpointing."""

import time
from collections.abc import Callable, Generator, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from statscope.bootstrap.checkpoint import (
    CheckpointMismatchError,
    FilePath,
    Problem,
    SavedRun,
    load_run,
)
from statscope.bootstrap.legacy_floats import LEGACY_FLOAT_CONVERTERS, Converter
from statscope.bootstrap.multiscale_result import MultiscaleResult
from statscope.bootstrap.resampling import MAX_RESAMPLES, HitCounter, HitCounts, stream_hit_counts
from statscope.checks import IntArray, check_integer
from statscope.compute.batches import DaskClient
from statscope.compute.rng import Rng, to_seed
from statscope.compute.spans import GpuTask
from statscope.errors import InputError
from statscope.io.atomic import check_writable

SECONDS_BETWEEN_SAVES = 30.0

CheckpointSource = MultiscaleResult | SavedRun | FilePath | None
Result = TypeVar("Result", bound=MultiscaleResult)


@dataclass(frozen=True, eq=False)
class RunInput:
    """The dimensions of a run's input, and the hashes that a checkpoint must match."""

    problem: Problem
    n_rows: int
    sizes: IntArray
    n_hypotheses: int  # the counts grow if resamples report more
    hash_data: Callable[[Converter], str]
    """Computes ``problem.hashes["data"]`` after a conversion of the input's floats."""


class MultiscaleRun:
    """The options common to all multiscale tests. The seed defaults to the checkpoint's."""

    def __init__(
        self,
        fit: str,
        n_resamples: int,
        rng: Rng,
        extend: CheckpointSource,
        save: FilePath | None,
        client: DaskClient,
    ) -> None:
        self.requested = check_integer(n_resamples, "n_resamples", 1, MAX_RESAMPLES)
        if isinstance(extend, MultiscaleResult):
            extend = extend.as_saved()
        elif extend is not None and not isinstance(extend, SavedRun):
            extend = load_run(extend)
        self.checkpoint = extend
        self.seed = extend.seed if extend and rng is None else to_seed(rng)
        self._fit, self._save_path, self._client = fit, save, client

    def stream_results(
        self,
        count_hits: HitCounter,
        build_result: Callable[..., Result],
        run_input: RunInput,
        *,
        batch_size: int,
        workers: int | None,
        device: str,
        gpu: GpuTask | None = None,
        tabulate: Callable[[Any], IntArray] = np.asarray,
        reindex: Callable[[Sequence[Hashable], IntArray], IntArray] | None = None,
        no_valid_message: str = "",
    ) -> Generator[Result, None, None]:
        """Resample, and yield ``build_result`` of the fields of `MultiscaleResult`.

        ``reindex`` maps a checkpoint's findings and hits to this run's row order.
        """
        initial = HitCounts.make_empty(run_input.sizes, run_input.n_hypotheses)
        if self.checkpoint:
            self._check_checkpoint(self.checkpoint, run_input)
            initial = self.checkpoint.tally
            if reindex:
                initial = replace(initial, hits=reindex(self.checkpoint.findings, initial.hits))
        partial_counts = stream_hit_counts(
            count_hits, initial, self.requested,
            batch_size=batch_size, workers=workers, client=self._client, gpu=gpu, tabulate=tabulate,
        )  # fmt: skip

        def generate_results() -> Generator[Result, None, None]:
            for counts in partial_counts:
                if counts.valid.any():
                    yield build_result(
                        tally=counts,
                        problem=run_input.problem,
                        n_rows=run_input.n_rows,
                        seed=self.seed,
                        fit=self._fit,
                        requested=self.requested,
                        device=self._format_devices(device, counts),
                    )
                elif counts.drawn == self.requested:
                    raise InputError(no_valid_message)

        with closing(partial_counts):
            if self._save_path is None:
                yield from generate_results()
            else:
                self._check_save_path(Path(self._save_path))
                yield from _save_periodically(generate_results(), self._save_path)

    def _check_checkpoint(self, checkpoint: SavedRun, run_input: RunInput) -> None:
        """Raise `CheckpointMismatchError` unless the checkpoint is a prefix of this run."""
        problem, saved_hash = run_input.problem, checkpoint.problem.hashes.get("data", "")
        if (
            checkpoint.has_legacy_floats
            and saved_hash != problem.hashes["data"]
            and saved_hash in map(run_input.hash_data, LEGACY_FLOAT_CONVERTERS)
        ):
            problem = replace(problem, hashes=problem.hashes | {"data": saved_hash})
        checkpoint.check_extends_to(problem, run_input.sizes, self.seed, self.requested)

    def _format_devices(self, device: str, counts: HitCounts) -> str:
        """Join the names of all devices that computed some of the replicates."""
        devices = self.checkpoint.device.split("+") if self.checkpoint else []
        if self.checkpoint is None or counts.drawn > self.checkpoint.tally.drawn:
            devices.append(device)
        return "+".join(dict.fromkeys(devices))

    def _check_save_path(self, path: Path) -> None:
        """Require a writable path that is new, or holds a prefix of the checkpoint."""
        if not path.resolve().parent.is_dir():
            raise InputError(f"There is no directory {path.parent} to save to.")
        check_writable(path)
        if not path.exists():
            return
        try:
            if (checkpoint := self.checkpoint) is None:
                raise CheckpointMismatchError
            sizes, drawn = checkpoint.tally.sizes, checkpoint.tally.drawn
            load_run(path).check_extends_to(checkpoint.problem, sizes, checkpoint.seed, drawn)
        except InputError:
            raise InputError(
                f"Saving to {path} would overwrite its contents. Resume that run, delete the "
                "file, or choose another path."
            ) from None


def _save_periodically(
    results: Generator[Result, None, None], path: FilePath
) -> Generator[Result, None, None]:
    """Save the first result, one per `SECONDS_BETWEEN_SAVES`, and the last on any exit."""
    unsaved, next_save_time = None, -float("inf")
    try:
        for result in results:
            unsaved = result
            if time.monotonic() >= next_save_time:
                result.save(path)
                unsaved, next_save_time = None, time.monotonic() + SECONDS_BETWEEN_SAVES
            yield result
    finally:
        if unsaved is not None:
            unsaved.save(path)
