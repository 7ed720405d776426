"""From what happened in each simulated data set to a table of rates with their errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from statscope.compute.blas import limit_blas_threads

LEVEL = 0.05
Z_95 = ndtri(1 - LEVEL / 2)
QUIET = {"workers": 1, "progress": False}


class Outcome(NamedTuple):
    """How often something happened in one data set, and the rate that the method promises."""

    hits: float
    chances: int
    nominal: float | None


def count_events(events: ArrayLike, nominal: float | None = None) -> Outcome:
    return Outcome(np.sum(np.asarray(events)), np.size(events), nominal)


def count_rejections(p_values: ArrayLike, level: float = LEVEL) -> Outcome:
    return count_events(np.asarray(p_values) <= level, level)


def count_supported(values: ArrayLike) -> Outcome:
    return count_rejections(1 - np.asarray(values))


def count_covered(lower: ArrayLike, upper: ArrayLike, truth: ArrayLike) -> Outcome:
    return count_events((np.asarray(lower) <= truth) & (truth <= np.asarray(upper)), 1 - LEVEL)


def count_wald_covered(estimate: ArrayLike, error: ArrayLike, truth: ArrayLike) -> Outcome:
    return count_covered(estimate - Z_95 * error, estimate + Z_95 * error, truth)


Outcomes = dict[str, Outcome]


@dataclass(frozen=True)
class Study:
    """``trial(size, seed)`` analyses one data set. ``design`` has {} where the sizes go."""

    design: str
    sizes: tuple[int, int]
    n_sets: int
    trial: Callable[[int, int], Outcomes]

    def rows(self) -> Iterable[list[str]]:
        with limit_blas_threads():
            runs = [
                [self.trial(size, seed) for seed in range(k * self.n_sets, (k + 1) * self.n_sets)]
                for k, size in enumerate(self.sizes)
            ]
        design = self.design.format("{:,} / {:,}".format(*self.sizes))
        yield [f"*{design}; {self.n_sets:,} runs*", "", "", ""]
        for claim, (_, _, nominal) in runs[0][0].items():
            cells = [format_cell([outcomes[claim] for outcomes in run]) for run in runs]
            yield [claim, "" if nominal is None else f"{100 * nominal:g}", *cells]


def compute_pooled_rate(outcomes: list[Outcome]) -> tuple[float, float]:
    """The pooled rate and its standard error, in which the data set is the independent unit.

    One more stray event keeps the error from vanishing at 0% and 100%.
    """
    hits, chances = np.array([outcome[:2] for outcome in outcomes], float).T
    share = hits.sum() / chances.sum()
    return share, np.sqrt(((hits - share * chances) ** 2).sum() + 1) / chances.sum()


def format_cell(outcomes: list[Outcome]) -> str:
    """In percent. Bold is over two errors worse than promised: more rejections or less cover."""
    (share, error), nominal = compute_pooled_rate(outcomes), outcomes[0].nominal
    text = f"{100 * share:.1f} ± {100 * error:.1f}"
    worse = nominal is not None and (share - nominal) * np.sign(0.5 - nominal) > 2 * error
    return f"**{text}**" if worse else text


def format_markdown(studies: Iterable[Study]) -> str:
    rows = [["Percent", "Nominal", "Small", "Moderate"], ["---", "--:", "--:", "--:"]]
    rows += [row for study in studies for row in study.rows()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
