"""The cross-validated attachment function: its growth with the network, and against R.

python -m benchmarks.attachment [--pafit]  (the option needs the R package PAFit)
"""

import itertools
import sys

from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope import attachment_function, grow_network
from statscope_dashboard import AttachmentLab

R_FITS = """net <- PAFit::as.PAFit_net(edges)
cat(seconds(capture.output(PAFit::only_A_estimate(net))))"""


def compare_with_pafit(exponent):
    edges = grow_network(exponent, rng=7)
    ours = measure_seconds(lambda: attachment_function(edges))
    (theirs,) = run_r(R_FITS, edges=edges.to_numpy())
    return exponent, format_duration(ours), format_duration(theirs), f"{theirs / ours:.0f}×"


def fit(steps, each):
    attachment_function(grow_network(0.8, n_steps=steps, edges_per_step=each, rng=7))


def measure_scaling(steps, each):
    edges = grow_network(0.8, n_steps=steps, edges_per_step=each, rng=7)
    time = measure_seconds(lambda: attachment_function(edges), repeats=1)
    peak = measure_peak_megabytes(fit, steps, each)
    return f"{steps * each:,}", f"{steps:,}", format_duration(time), f"{peak:.0f} MB"


def measure_tab(dataset, setting, values):
    lab, turns = AttachmentLab(dataset=dataset), itertools.cycle(values)
    return (
        dataset,
        setting,
        format_duration(
            measure_seconds(lambda: (lab.param.update({setting: next(turns)}), lab.view))
        ),
    )


if __name__ == "__main__":
    if "--pafit" in sys.argv:
        header = ["Exponent, 5,000 edges", "statscope", "R PAFit", "Ratio"]
        print_table(header, map(compare_with_pafit, (0.5, 1.0)))
    sizes = [(1000, 5), (20_000, 5), (1000, 1000), (200_000, 5), (10**6, 1)]
    print_table(["Edges", "Steps", "Fit", "Peak memory"], itertools.starmap(measure_scaling, sizes))
    moves = [("grown", "exponent", (0.8, 0.9)), ("pubmed", "n_bins", (49, 50))]
    moves.append(("messages", "n_bins", (49, 50)))
    print_table(["Data", "Control", "To the finished view"], itertools.starmap(measure_tab, moves))
