"""`tree_test` beside IQ-TREE's AU test (Debian's iqtree), on simulated alignments."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import format_duration, measure_peak_megabytes, measure_seconds, print_table
from statscope import read_site_loglik, tree_test

# Trees, sites, taxa, and replicates per scale.
CASES = [(15, 3000, 6, 10_000), (100, 20_000, 12, 1000), (1000, 100_000, 10, 1000)]


def write_inputs(directory: Path, n_trees: int, n_sites: int, n_taxa: int) -> None:
    """Sequences that mutate from earlier ones, and random candidate trees."""
    rng = np.random.default_rng(0)
    sequences = [rng.integers(4, size=n_sites)]
    for _ in range(n_taxa - 1):
        parent = sequences[rng.integers(len(sequences))]
        sequences.append(
            np.where(rng.random(n_sites) < 0.15, rng.integers(4, size=n_sites), parent)
        )
    generate_rows = [f"t{k} {''.join(np.array(list('ACGT'))[s])}" for k, s in enumerate(sequences)]
    (directory / "a.phy").write_text("\n".join([f"{n_taxa} {n_sites}", *generate_rows]))
    trees = []
    for _ in range(n_trees):
        clades = [f"t{k}:0.1" for k in range(n_taxa)]
        while len(clades) > 3:
            rng.shuffle(clades)
            clades.append(f"({clades.pop()},{clades.pop()}):0.05")
        trees.append(f"({','.join(clades)});")
    (directory / "a.nwk").write_text("\n".join(trees))


def time_iqtree(directory: Path, replicates: int) -> float:
    """The seconds that it reports for drawing and scoring its multiscale replicates."""
    options = f"-s a.phy -m JC -z a.nwk -n 0 -blfix -wsl -zb {replicates} -au -nt 1 -seed 1 -redo"
    with subprocess.Popen(
        ["iqtree2", *options.split()], cwd=directory, stdout=subprocess.PIPE, text=True
    ) as run:
        output = run.communicate()[0]
    match = re.search(r"multiscale bootstrap replicates\.\.\. ([\d.]+) seconds", output)
    assert match, output[-2000:]
    return float(match[1])


def generate_rows() -> Iterator[list[str]]:
    for n_trees, n_sites, n_taxa, replicates in CASES:
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name)
            write_inputs(directory, n_trees, n_sites, n_taxa)
            peer_seconds = time_iqtree(directory, replicates)
            started = time.perf_counter()
            table = read_site_loglik(directory / "a.phy.sitelh")
            read_seconds = time.perf_counter() - started
        run = partial(tree_test, table, n_resamples=replicates, workers=1, rng=1)
        statscope_seconds = measure_seconds(lambda run=run: run().table, repeats=1)
        yield [
            f"{n_trees:,} x {n_sites:,}",
            format_duration(statscope_seconds / replicates / 10),
            format_duration(peer_seconds / replicates / 10),
            f"{peer_seconds / statscope_seconds:.1f}x",
            format_duration(read_seconds),
            f"{measure_peak_megabytes(_run_on_distinct_sites, n_sites, n_trees):.0f} MB",
            f"{2 * table.size * 8 / 2**20 + 500:.0f} MB",
        ]


def _run_on_distinct_sites(n_sites: int, n_trees: int) -> None:
    tree_test(np.random.default_rng(0).uniform(-9, -1, (n_sites, n_trees)), n_resamples=250, rng=1)


if __name__ == "__main__":
    header = ["Trees x sites", "Per replicate", "IQ-TREE", "Ratio", "Reading the file"]
    print_table([*header, "Peak memory", "Twice the input + 500 MB"], generate_rows())
