"""The GPU's counts against the CPU's."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import statscope_data
from statscope import (
    Cone,
    Region,
    Sphere,
    cluster_bootstrap,
    multiscale_bootstrap,
    region_test,
    tree_test,
)
from statscope.bootstrap.clusters import gpu as clusters_gpu
from statscope.bootstrap.clusters.dendrogram import LINKAGES
from statscope.bootstrap.trees import gpu as trees_gpu
from statscope.compute.devices import get_gpu_unavailable_reason
from statscope.compute.gpu import COMPILER_OPTIONS, Gpu, build_cuda_source, get_usable_bytes
from statscope.compute.rng import draw_row_counts
from tests.compute.gpu.emulator import make_memory_pool

DISTANCES = ("correlation", "abscor", "uncentered", "euclidean")
ORTHANT = Region(lambda points: (points <= 0).all(axis=1), lambda y: np.minimum(y, 0))


def make_table(n=40, p=9, *, missing_rate=0.0, levels=0):
    rng = np.random.default_rng(n * p)
    X = rng.integers(0, levels, (n, p)) * 1.0 if levels else rng.normal(size=(n, p))
    return np.where(rng.random((n, p)) < missing_rate, np.nan, X)


def compare_clusters(gpu, X, replicates=8, device="gpu", **options):
    options = {
        "n_resamples": replicates * gpu.replicate_factor,
        "relative_sizes": [0.5, 1, 1.4],
    } | options
    on_cpu, on_gpu = (
        cluster_bootstrap(X, device=d, rng=2**63 - 1, **options) for d in ("cpu", device)
    )
    assert (on_cpu.device, on_gpu.device) == ("cpu", device)
    assert on_gpu.n_valid.tolist() == on_cpu.n_valid.tolist()
    assert on_cpu.counts[:-1].any() and (on_cpu.counts < on_cpu.n_valid).any()
    near_ties = options["n_resamples"] // 200
    assert np.abs(on_gpu.counts - on_cpu.counts).max() <= near_ties
    return on_gpu


@pytest.mark.parametrize("n_rows", [7, 13_000])  # in shared memory, and too many for it
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_seed_draws_the_same_rows(gpu, n_rows, dtype):
    rows, expected = gpu.cupy.arange(n_rows, dtype=np.int32), np.empty((3, n_rows))
    drawn = Gpu(build_cuda_source()).draw_counts(
        (2**63 - 1, 900, 10**8 - 3, 10**8), rows, n_rows, dtype
    )
    for k, counts in enumerate(expected):
        draw_row_counts(2**63 - 1, 900, 10**8 - 3 + k, counts)
    assert gpu.cupy.asnumpy(drawn).tolist() == expected.tolist()


@pytest.mark.parametrize("distance", DISTANCES)
def test_every_distance_and_linkage_with_and_without_missing_values(gpu, distance):
    for linkage in LINKAGES:
        for missing_rate in (0, 0.08):
            compare_clusters(
                gpu, make_table(missing_rate=missing_rate), distance=distance, linkage=linkage
            )


@pytest.mark.parametrize("distance", ["euclidean", "correlation"])
def test_ties_break_the_same_way(gpu, distance):
    X = make_table(14, 37, levels=2)
    assert len(np.unique(pdist(X.T, distance).round(6))) < 37 * 36 / 2 / 4
    for linkage in LINKAGES:
        compare_clusters(gpu, X, 4, distance=distance, linkage=linkage, relative_sizes=[1, 2, 3])


def test_merged_distances_round_the_same_way_and_so_stay_tied(gpu):
    X = np.vstack([np.eye(24), np.repeat(np.eye(3), 8, axis=1).repeat(3, axis=0)])
    X[:, 1] = X[:, 0]
    for linkage in LINKAGES:
        compare_clusters(gpu, X, distance="euclidean", linkage=linkage)


@pytest.mark.parametrize("distance", DISTANCES)
def test_copies_offsets_and_outliers_that_cancel_the_moments(gpu, distance):
    X = make_table(missing_rate=0.03)
    X[:, 1], X[:, 2], X[:, 3], X[:, 4] = X[:, 0], 3 * X[:, 0], -X[:, 0], X[:, 4] + 1e9
    X[np.isfinite(X).all(axis=1).argmax(), 5] = 1e12
    for data in (X, X[np.isfinite(X).all(axis=1)]):
        compare_clusters(gpu, data, 20, distance=distance)


@pytest.mark.parametrize(
    ("distance", "fill"),
    [("correlation", 0.1), ("abscor", np.nan), ("uncentered", 0.0), ("euclidean", np.nan)],
)
def test_the_same_replicates_are_invalid(gpu, distance, fill):
    X = make_table(20, 6)
    X[2:, 0] = fill
    result = compare_clusters(gpu, X, 40, distance=distance)
    assert 0 < result.n_valid[0] < result.n_resamples


def test_lung_counts_match_the_cpu(gpu):
    compare_clusters(gpu, statscope_data.load("lung"), 4)


@pytest.mark.parametrize(("p", "missing_rate"), [(105, 0), (106, 0), (300, 0.02), (1000, 0)])
def test_many_columns(gpu, p, missing_rate):
    compare_clusters(gpu, make_table(30, p, missing_rate=missing_rate), 2, relative_sizes=[1])


@pytest.mark.parametrize("device", ["gpu", "hybrid"])
def test_little_memory_means_small_batches_and_the_same_counts(gpu, device, monkeypatch):
    batches, count_hits = [], clusters_gpu.GpuClusterCounter.count_hits

    def record_batch(self, size, first, stop):
        batches.append(stop - first)
        return count_hits(self, size, first, stop)

    monkeypatch.setattr(clusters_gpu.GpuClusterCounter, "count_hits", record_batch)
    gpu.set_free_memory(100_000)
    compare_clusters(gpu, make_table(missing_rate=0.05), 150, device)
    assert 1 < max(batches) < 75
    gpu.set_free_memory(10_000)
    with pytest.raises(ValueError, match=r"needs .* MB free on the GPU"):
        cluster_bootstrap(make_table(), device=device)


def test_a_run_resumes_on_another_device(gpu):
    checkpoint = cluster_bootstrap(make_table(), n_resamples=5, rng=1, device="gpu")
    result = cluster_bootstrap(make_table(), n_resamples=12, extend=checkpoint)
    assert "device gpu+cpu" in repr(result)
    assert (result.counts == cluster_bootstrap(make_table(), n_resamples=12, rng=1).counts).all()


@pytest.mark.parametrize("device", ["gpu", "hybrid"])
def test_trees_and_edges(gpu, device):
    gpu.set_free_memory(3_000_000 * gpu.replicate_factor)
    options = {"newick": statscope_data.newick("mammals"), "relative_sizes": [0.5, 1, 1.4]}
    run = partial(
        tree_test, statscope_data.load("mammals"), n_resamples=200 * gpu.replicate_factor, rng=1
    )
    on_cpu, on_gpu = (run(device=d, **options) for d in ("cpu", device))
    assert on_gpu.device == device
    expected, actual = (result.rell.unpack(result.tally.hits) for result in (on_cpu, on_gpu))
    for name, counts in expected.items():  # the totals are float32, so near ties are less rare
        tolerance = 1e-4 * counts.max() if "weight" in name else gpu.replicate_factor // 10
        assert counts.any() and np.abs(actual[name] - counts).max() <= tolerance, name


def test_trees_that_are_all_copies(gpu):
    sites = -np.random.default_rng(0).random((30, 1)).repeat(2, axis=1)
    assert (tree_test(sites, n_resamples=5, device="gpu").table[["kh", "wsh"]] == 1).all(axis=None)


@pytest.mark.parametrize(
    ("device", "shape", "free"), [("gpu", Cone(), 2**30), ("hybrid", Sphere(1.0), 2**25)]
)
def test_the_double_bootstrap(gpu, device, shape, free):
    gpu.set_free_memory(free)
    region = Region(shape.contains, lambda y: shape.project(y[None])[0])
    options = {"n_resamples": 1000, "relative_sizes": [0.5, 1.5], "rng": 1}
    on_cpu, on_gpu = (region_test([0.7, 1.0], region, device=d, **options) for d in ("cpu", device))
    assert on_gpu.device == device
    assert on_gpu.p_values == pytest.approx(on_cpu.p_values, abs=1e-9)


def test_unsupported_gpu_input_raises_a_specific_error(gpu):
    on_host = Region(lambda points: (points <= np.zeros(2)).all(axis=1), ORTHANT.project)
    for message, run, *arguments in [
        (
            "covers the distances",
            lambda X, **o: cluster_bootstrap(X, distance="maximum", **o),
            make_table(),
        ),
        ("up to 2,000 columns", cluster_bootstrap, make_table(5, 2001)),
        ("a function of your own", multiscale_bootstrap, make_table(), lambda rows: True),
        ("computed exactly", region_test, [1, 1], Cone()),
        ("does not take CuPy arrays", region_test, [1, 1], on_host),
    ]:
        with pytest.raises(ValueError, match=message):
            run(*arguments, device="gpu")


def test_auto_is_the_cpu(gpu):
    assert cluster_bootstrap(make_table(), n_resamples=5, device="auto").device == "cpu"


def test_a_missing_gpu_is_reported(gpu, monkeypatch):
    monkeypatch.setattr(gpu.cupy.cuda.runtime, "getDeviceCount", lambda: 0)
    with pytest.raises(ValueError, match="CuPy finds no GPU"):
        region_test([1, 1], ORTHANT, device="hybrid")
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(ValueError, match="install cupy-cuda12x for CUDA 12, or cupy-cuda13x"):
        cluster_bootstrap(make_table(), device="gpu")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed.")
@pytest.mark.parametrize("module", [clusters_gpu, trees_gpu], ids=["clusters", "trees"])
def test_the_kernels_compile_with_nvcc(module, tmp_path: Path):
    (tmp_path / "kernels.cu").write_text(module.build_source())
    command = [
        "nvcc",
        "--cubin",
        "-arch=sm_90",
        "--Werror=all-warnings",
        *COMPILER_OPTIONS,
        "kernels.cu",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "kernels.cubin").stat().st_size


def test_the_memory_pools_limit_is_respected(gpu, monkeypatch):
    pool = make_memory_pool(limit=10**7, used_bytes=2 * 10**6)
    monkeypatch.setattr(gpu.cupy, "get_default_memory_pool", lambda: pool)
    assert get_usable_bytes() == 4 * 10**6


def test_an_old_gpu_is_reported(gpu, monkeypatch):
    monkeypatch.setattr(gpu.cupy.cuda, "Device", lambda: SimpleNamespace(compute_capability="52"))
    assert "compute capability 5.2" in get_gpu_unavailable_reason()
