import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import statscope_data
from statscope import InputError, pair_trees, read_site_loglik, tree_test
from statscope.io.natural_order import undo_alphabetical_order

OPTIONS = Path(__file__).parent / "reference" / "iqtree_options"
SCORES = read_site_loglik(OPTIONS / "plain.sitelh")
LINES = (OPTIONS / "plain.trees").read_text().splitlines()
EXPECTED = ["(A,B,((C,D),E));", "(A,C,((B,D),E));", "(A,D,((B,C),E));"]
NEXUS = """#NEXUS
begin trees;
  translate 1 A, 2 B, 3 C, 4 D, 5 E;
  tree {} = [&U] (1,2,((3[&rate=1],4),5));
  tree {} = [&U] (1,3,((2,4),5));
  tree {} = [&U] (1,4,((2,3),5));
end;
"""


@pytest.mark.parametrize(
    "newick",
    [
        OPTIONS / "plain.trees",
        str(OPTIONS / "plain.trees"),
        NEXUS.format("t1", "t2", "t3"),
        "\ufeff 5 3\r\n" + "\r\n".join(EXPECTED),
        [text.rstrip(";") for text in EXPECTED],
        {"Tree3": EXPECTED[2], "Tree1": EXPECTED[0], "Tree2": EXPECTED[1]},
    ],
    ids=["path", "file name", "nexus", "paml", "list", "mapping"],
)
def test_every_form_gives_the_same_trees(newick):
    assert pair_trees(SCORES, newick).tolist() == EXPECTED


def test_text_in_a_list_is_never_opened_as_a_path():
    with pytest.raises(InputError, match="holds 0 trees"):
        pair_trees(SCORES, [str(OPTIONS / "plain.trees")])


@given(st.permutations(range(3)), st.booleans())
def test_comments_pair_the_trees_in_any_order(order, has_names):
    scores = SCORES if has_names else SCORES.to_numpy()
    assert pair_trees(scores, [LINES[k] for k in order]).tolist()[0] == EXPECTED[0]
    assert pair_trees(SCORES[["Tree3", "Tree1"]], LINES).tolist() == [EXPECTED[2], EXPECTED[0]]


def test_nexus_names_pair_the_trees_and_the_result_says_so():
    result = tree_test(SCORES, newick=NEXUS.format("Tree2", "tree3", "Tree1"), n_resamples=20)
    assert result.table["newick"].tolist() == [EXPECTED[2], EXPECTED[0], EXPECTED[1]]
    assert "by name: Tree1 = tree 3, Tree2 = tree 1, Tree3 = tree 2" in result.summary()[0][1]


def test_logliks_of_another_model_are_noted_or_if_reordered_refused():
    assert "differ from the totals" in tree_test(SCORES - 1, newick=LINES, n_resamples=20).notes[0]
    with pytest.raises(InputError, match="another order than the columns"):
        pair_trees(SCORES - 1, LINES[::-1])


@pytest.mark.parametrize(
    ("newick", "message"),
    [
        (NEXUS.format("Tree2", "other", "Tree3"), "'Tree2' has the name of tree 1"),
        ([re.sub(r"tree \d", "", LINES[k]) for k in (1, 0, 0)], "log-likelihood of tree 2"),
        ("missing.nwk", "nor an existing file"),
        ("((A,A),B,C);", "names a taxon twice"),
        ("((,A),B,C);", "a leaf has no name"),
        ("(" * 5000, "cannot be read"),
        (3, "text or paths, not int"),
    ],
    ids=range(7),
)
def test_trees_that_contradict_the_scores_are_refused(newick, message):
    with pytest.raises(InputError, match=message):
        pair_trees(SCORES, newick)


def test_columns_in_a_globs_order_are_paired_by_their_numbers():
    scores = statscope_data.load("mammals").iloc[:, :12]
    trees = statscope_data.newick("mammals").split()[:12]
    assert pair_trees(scores[sorted(scores)], trees)[scores.columns].tolist() == trees


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["t1.lh", "t10.lh", "t2.lh"], [0, 2, 1]),
        (["t10.lh", "t1.lh", "t2.lh"], [1, 2, 0]),  # as a locale that ignores punctuation sorts
        (["t2.lh", "t1.lh", "t10.lh"], [0, 1, 2]),
        (["best", "t10", "t9", "worst"], [0, 2, 1, 3]),
    ],
)
def test_only_alphabetical_order_is_undone(names, expected):
    assert undo_alphabetical_order(names) == expected


def test_equal_topologies_with_distant_totals_are_named():
    scores = SCORES.assign(Tree2=SCORES["Tree1"] - 0.5)
    result = tree_test(scores, newick=[EXPECTED[0], EXPECTED[0], EXPECTED[2]], n_resamples=200)
    assert "Tree1, Tree2 have the same topology, but totals 30.0 apart" in result.notes[1]
    assert "rounding noise" not in " ".join(result.notes)
    assert result.table.loc["Tree2", "elw"] < 1e-9
