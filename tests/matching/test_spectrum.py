import numpy as np
import pytest
from scipy.linalg import block_diag, eigh

from statscope.matching.spectrum import MAX_INVERSE_ITERATION_VECTORS, PairSpectrum, Spectrum


@pytest.mark.parametrize(
    ("size", "count"), [(2, 2), (30, 1), (150, MAX_INVERSE_ITERATION_VECTORS + 1)]
)
def test_spectrum_agrees_with_eigh(size, count):
    noise, rows = np.random.default_rng(0).normal(size=(2, size, size))
    H, B = noise + noise.T, rows @ rows.T + np.eye(size)
    values, vectors = eigh(H, B)
    spectrum = Spectrum(H.copy(), B.copy())
    np.testing.assert_allclose(spectrum.values, values[::-1], atol=1e-10)
    expected = np.abs(vectors[:, ::-1][:, :count])
    np.testing.assert_allclose(np.abs(spectrum.compute_vectors(count)), expected, atol=1e-9)


@pytest.mark.parametrize("sizes", [(4, 9), (9, 4), (3, 3)])
def test_pair_spectrum_has_exactly_the_positive_eigenvalues(sizes):
    rng = np.random.default_rng(0)
    cross = rng.normal(size=(sizes[0], 2)) @ rng.normal(size=(2, sizes[1])) / 10
    blocks = [np.cov(rng.normal(size=(size, 30))) for size in sizes]
    H = np.zeros((sum(sizes),) * 2)
    H[: sizes[0], sizes[0] :] = cross
    values, vectors = eigh(H + H.T, block_diag(*blocks))
    spectrum = PairSpectrum(cross, blocks)
    np.testing.assert_allclose(spectrum.values, values[:-3:-1], atol=1e-12)
    actual, expected = spectrum.compute_vectors(2), vectors[:, :-3:-1]
    np.testing.assert_allclose(
        actual / np.sign(actual[0]), expected / np.sign(expected[0]), atol=1e-9
    )
