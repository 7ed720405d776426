"""The multiscale labs leave the resample sizes to the library, until somebody sets them."""

import numpy as np
import pandas as pd
import pytest

from statscope import cluster_bootstrap
from statscope_dashboard import ClusterLab
from statscope_dashboard.frame import link

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 20)))


def ends(lab):
    return lab.result.relative_sizes[[0, -1]].tolist()


@pytest.mark.parametrize("fit", ["narrow", "wide"])
@pytest.mark.parametrize("transpose", [False, True])
def test_the_sizes_are_the_librarys(fit, transpose):
    lab = ClusterLab(TABLE, n_resamples=10, fit=fit)
    lab.transpose = transpose
    expected = cluster_bootstrap(TABLE.T if transpose else TABLE, n_resamples=10, fit=fit)
    assert lab.result.relative_sizes.tolist() == expected.relative_sizes.tolist()
    assert {"sizes", "n_scales"} <= lab.get_idle_controls()


def test_sizes_that_are_set_are_used_until_they_are_given_back():
    lab = ClusterLab(TABLE.T, n_resamples=10, sizes=(0.5, 1.4))
    assert ends(lab) == [0.5, 1.4] and "sizes" not in lab.get_idle_controls()
    lab.automatic_sizes = True
    assert ends(lab) == [1, 3]
    lab.sizes = (1, 2)
    assert ends(lab) == [1, 2]


def test_links_keep_the_choice():
    def opened(texts):
        lab = ClusterLab()
        assert link.restore_lab(lab, texts) == []
        return lab.automatic_sizes

    assert not opened({"sizes": "0.5,1.4"})
    lab = ClusterLab(sizes=(1, 2))
    for automatic in (False, True, False):
        lab.automatic_sizes = automatic
        assert opened(link.encode_lab(lab)) == opened(link.encode_briefly(lab)) == automatic
