import re
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import statscope_data
from statscope_dashboard.cli import main

ROOT = Path(__file__).parent.parent
PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M))
}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__"}
    for block in PAGES[page]:
        exec(block, variables)
    assert len(variables) > 2


def test_the_api_reference_is_up_to_date():
    writer = runpy.run_path(str(ROOT / "docs" / "write_api.py"))
    assert writer["PAGE"].read_text("utf-8") == writer["render_page"](), (
        "Run python docs/write_api.py"
    )


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", ["clusters.md", "trees.md", "scaling.md"])
def test_the_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    statscope_data.load("lung").to_csv("lung.csv")
    scores = statscope_data.load("mammals").T
    rows = scores.to_csv(sep=" ", header=False)
    Path("alignment.phy.sitelh").write_text("{} {}\n".format(*scores.shape) + rows, "utf-8")
    Path("trees.nwk").write_text(statscope_data.newick("mammals"), "utf-8")
    commands = re.findall(r"^statscope (.*)", (ROOT / "docs" / page).read_text("utf-8"), re.M)
    assert commands
    for command in commands:
        brief = re.sub(r"(--replicates \d)000000", r"\g<1>0", command)  # tens for millions
        outcome = CliRunner().invoke(main, shlex.split(brief, comments=True))
        assert outcome.exit_code == 0, outcome.output
