"""Every notebook runs in a real kernel, and its conclusion agrees with what it computed."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
CONCLUSIONS = {
    "tour": ["lab.result.bp < 0.01", "'robust_regression' in mine.script()"],
    "region": ["islands['mean'].idxmin() == 'Biscoe'", "result.bp < 0.05 < result.dau"],
    "clusters": [
        "21 <= (result.verdicts() == 'holds').sum() <= 26",
        "['lung', 'normal'] in diagnoses.tolist() and ['SCLC', 'node'] in diagnoses.tolist()",
        "max(str(names).count('SCC') for names in held.members) > str([*lung]).count('SCC') / 2",
        "sum('Adeno' in d for d in diagnoses) > 3",
    ],
    "trees": [
        "set(edges.taxa.iloc[0]) == {'Cow', 'Whale'} and edges.au.iloc[0] > 0.95",
        "edges.au.iloc[2] < 0.95",
        "(result.report().head(3).eval('delta < 2 and au > 0.05')).all()",
    ],
    "iilasso": [
        "(ours := comparison.table.iloc[0]).name == 'IILasso'",
        "(lasso := comparison.table.iloc[1]).name == 'Lasso'",
        "0.4 < ours['size'] / lasso['size'] < 0.6",
        "ours.largest_correlation < lasso.largest_correlation",
        "0.5 < (ours.error - lasso.error) / ours.se_error < 1.5",
    ],
    "robust": [
        "least_squares_slope < 0 < fit.table.lower_95['log.Te']",
        "{11, 20, 30, 34} <= set(stars.index[fit.outliers]) and 0.07 < fit.contamination < 0.13",
    ],
    "sir": ["fit.dimension == 2", "abs(refined.table.coef_1['log_SSF'] + 0.15) < 0.01"],
    "auc": ["grade.interval[0] < validation.table.iloc[0, 0] < grade.interval[1]"],
    "matching": ["len(fit.correlations) == 9", "scores.precision['images', 'tags'] > 0.9"],
    "attachment": ["abs(fit.exponent - 0.9) < 0.03 and fit.exponents.upper['pafit'] < 1"],
    "graphical": [
        "len(path.best.edges) > 40 and set(model.edges.iloc[0, :2]) == {'praf', 'pmek'}",
        "'9 edges found, 12 false' in repr(model.compare(known))",
    ],
    "causal": [
        "result.table.au.max() < 0.95 and 'Too Gaussian' in repr(result)",
        "simulated.table.au.max() > 0.95 and 'Too ' not in repr(simulated)",
    ],
    "graph-bootstrap": ["low < density < high", "round(density, 2) == 0.14"],
}


@pytest.fixture(scope="module")
def kernel():
    """One for all, emptied between notebooks, since importing takes longer than most of them."""
    manager = AsyncKernelManager()
    run_sync(manager.start_kernel)()
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_its_conclusion_holds(path, kernel):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear its outputs."
    claims = CONCLUSIONS[path.stem.partition("-")[2]]
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    notebook.cells += [nbformat.v4.new_code_cell(f"assert {claim}") for claim in claims]
    client = NotebookClient(notebook, km=kernel, timeout=300)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert any("LivePlot" in page for page in pages)
    assert max(map(len, pages)) < 5_000_000


def test_a_script_that_imports_the_kernel_is_no_notebook():
    code = (
        "import ipykernel; from statscope_dashboard import RegionLab;"
        "lab = RegionLab(); lab.__panel__(); lab.v = 3.0; print(lab.view.settings.v)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["3.0"]
