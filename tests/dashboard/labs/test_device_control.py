import shutil
import sys

import pytest

from statscope_dashboard import ClusterLab, TreeLab
from statscope_dashboard.frame import link
from tests.compute.gpu.emulator import make_emulated_cupy

both_labs = pytest.mark.parametrize("lab_class", [ClusterLab, TreeLab])


@both_labs
def test_without_a_gpu_the_control_is_hidden_and_a_link_still_opens(lab_class, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    lab = lab_class()
    assert link.restore_lab(lab, {"device": "gpu", "n_resamples": "10"}) == []
    assert "device" in lab.get_idle_controls()
    assert lab.result.device == "cpu"
    assert "device" not in lab.script()


@both_labs
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("g++"), reason="Needs g++.")
def test_with_a_gpu_the_control_chooses_it(lab_class, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", make_emulated_cupy())
    lab = lab_class(device="gpu", n_resamples=10, n_scales=3)
    assert "device" not in lab.get_idle_controls()
    assert lab.result.device == "gpu"
    assert "device='gpu'" in lab.script()
