import asyncio
from pathlib import Path

import pytest

import statscope_data
from statscope import InputError
from statscope_dashboard.labs.region.lab import RegionLab
from statscope_dashboard.labs.trees.lab import TreeLab
from statscope_dashboard.labs.trees.upload import read_upload

SCORES = statscope_data.load("mammals").iloc[:200, :12]
TREES = statscope_data.newick("mammals").split()[:12]
FILES = {
    f"tree{number}.sitelh": f"1 200\nTree1 {' '.join(map(str, SCORES[name]))}\n".encode()
    for number, name in enumerate(SCORES, 1)
} | {"all.nwk": "\n".join(TREES).encode()}


def test_uploads_are_in_numerical_order_and_keep_their_trees_when_one_is_left_out(
    tmp_path, monkeypatch
):
    lab = TreeLab(dataset="own", n_resamples=20)
    asyncio.run(lab.receive_files(FILES))
    assert lab.result.table["loglik"].tolist() == pytest.approx(SCORES.sum().tolist())
    assert lab.result.table["newick"].tolist() == TREES
    assert "tree2.sitelh:1 = tree 2" in " ".join(lab.view.notes)

    lab.exclude = ["tree2.sitelh:1"]
    assert lab.result.table["newick"].tolist() == [TREES[0], *TREES[2:]]
    monkeypatch.chdir(tmp_path)
    for name, contents in FILES.items():
        Path(name).write_bytes(contents)
    exec(lab.script(), namespace := {})
    assert namespace["table"].equals(lab.result.report())


def test_trees_join_the_earlier_scores_even_after_a_failed_upload():
    lab = TreeLab(dataset="own", n_resamples=20)
    scores = {name: raw for name, raw in FILES.items() if name != "all.nwk"}
    for files in (scores, {"notes.txt": b"not scores"}, {"all.nwk": FILES["all.nwk"]}):
        asyncio.run(lab.receive_files(files))
        assert (lab.upload.data.table is None) == ("notes.txt" in files)
    assert lab.result.table["newick"].tolist() == TREES


def test_the_text_of_trees_is_never_opened_as_a_path(tmp_path):
    (tmp_path / "trees.nwk").write_bytes(FILES["all.nwk"])
    with pytest.raises(InputError, match="holds 0 trees"):
        TreeLab(SCORES, newick=str(tmp_path / "trees.nwk")).compute_view()


def test_the_limit_on_an_upload_applies_after_expansion():
    table = b"count,a,b\n40000000,-1.5,-2.5\n1,-3.5,-2.5\n"
    with pytest.raises(InputError, match="exceed the limit of 3,125,000 values"):
        read_upload({"scores.csv": table}, {}, 25_000_000)


def test_resetting_the_region_twice_gives_the_same_view():
    lab, settings = RegionLab(), {"shape": "hyperbola", "h0": 1.0, "v": 0.9}
    for _ in range(2):
        lab.reset(**settings)
        assert (lab.preset, lab.shape, lab.h0, lab.v) == ("own", "hyperbola", 1.0, 0.9)


def test_the_ranking_shows_whole_names_and_leaves_its_width_to_the_p_values():
    scores = SCORES.add_prefix("a_long_directory/with_a_long_name/")
    figure = TreeLab(scores, n_resamples=20).view.figures["ranking"]
    names = [text.split()[0] for text in figure.marks[-1].columns["text"]]
    assert sorted(names) == sorted(scores)
    assert max(map(len, figure.yticks.values())) == 2
