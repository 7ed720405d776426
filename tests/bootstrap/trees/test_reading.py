import gzip
from pathlib import Path

import numpy as np
import pytest

from statscope import read_site_loglik, tree_test

REFERENCE_DIRECTORY = Path(__file__).parent / "reference"
IQTREE = read_site_loglik(REFERENCE_DIRECTORY / "iqtree.sitelh")


@pytest.mark.parametrize(
    ("name", "printed_totals"),
    [
        ("iqtree.sitelh", [-180.387, -180.387, -181.863]),
        ("raxml.txt", [-171.39224, -171.392241, -171.725615]),
        ("puzzle.sitelh", [-176.49, -176.49, -177.35]),
        ("paml.lnf", [-180.387588, -180.387588, -181.8628]),
        ("one_phyml_lk.txt", [-180.38736]),
    ],
)
@pytest.mark.parametrize(
    "resave", [bytes, gzip.compress, lambda raw: b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n")]
)
def test_sites_add_up_to_the_totals_that_each_program_printed(
    name, printed_totals, resave, tmp_path
):
    (tmp_path / name).write_bytes(resave((REFERENCE_DIRECTORY / name).read_bytes()))
    table = read_site_loglik(tmp_path / name)
    assert len(table) == 60
    assert table.sum().tolist() == pytest.approx(
        printed_totals, abs=0.006 if "puzzle" in name else 0.001
    )


def test_consel_files_wrap_and_have_comments(tmp_path):
    trees = [
        f"# row: {k}\n"
        + "\n".join(" ".join(map(str, line)) for line in IQTREE[name].to_numpy().reshape(-1, 5))
        for k, name in enumerate(IQTREE)
    ]
    (tmp_path / "a.mt").write_text("#!MAT:\n3 60\n\n" + "\n\n".join(trees))
    assert read_site_loglik(tmp_path / "a.mt").equals(IQTREE)


def test_plain_tables_expand_their_counts(tmp_path):
    (tmp_path / "a.csv").write_text("Site;Count;a;b\n1;2;-1,5;-2\n2;1;-3;-4,25\n")
    assert read_site_loglik(tmp_path / "a.csv").to_dict("list") == {
        "a": [-1.5, -1.5, -3],
        "b": [-2, -2, -4.25],
    }


def test_several_files_give_distinct_trees():
    table = read_site_loglik(
        *(REFERENCE_DIRECTORY / name for name in ("raxml.txt", "puzzle.sitelh", "one_phyml_lk.txt"))
    )
    assert table.columns.is_unique and table.shape == (60, 7)
    np.testing.assert_allclose(table["one"], IQTREE["Tree1"], atol=0.005)


@pytest.mark.parametrize(
    ("name", "corrupt", "message"),
    [
        (
            "iqtree.sitelh",
            lambda text: text[: text.rindex(" -")],
            "ends in tree 3 of 3, after 59 of 60 sites",
        ),
        (
            "iqtree.sitelh",
            lambda text: text.replace("3 60", "3 61"),
            "at line 3, tree 1 has 60 sites, not 61",
        ),
        (
            "iqtree.sitelh",
            lambda text: text.replace("3 60", "3 59"),
            "at line 2, tree 1 has 60 sites, not 59",
        ),
        (
            "iqtree.sitelh",
            lambda text: text.replace("3 60", "2 60"),
            "line 4 follows the last of the 2 trees",
        ),
        ("iqtree.sitelh", lambda text: text.replace("-5.47322", "nan"), "line 4 has 'nan'"),
        ("iqtree.sitelh", lambda text: text.replace("3 60", "9000 600000"), "333 trees would fit"),
        ("paml.lnf", lambda text: text[: text.rindex("\n")], "after 10 of 11 patterns"),
        ("paml.lnf", lambda text: text.replace(" 45 ", " 44 "), "add up to 59 sites"),
        ("one_phyml_lk.txt", lambda text: text[: text.rindex("0.001") + 5], "site 60 is cut short"),
        (
            "one_phyml_lk.txt",
            lambda text: text[: text.rindex("\n60 ")],
            "has 59 sites, but .*raxml.txt has 60",
        ),
    ],
)
def test_a_corrupt_file_is_reported_with_its_name_and_position(name, corrupt, message, tmp_path):
    (tmp_path / "bad").write_text(corrupt((REFERENCE_DIRECTORY / name).read_text()))
    with pytest.raises(ValueError, match=f"bad.*{message}"):
        read_site_loglik(REFERENCE_DIRECTORY / "raxml.txt", tmp_path / "bad")


def test_iqtrees_tree_file_is_parsed():
    result = tree_test(
        IQTREE, newick=(REFERENCE_DIRECTORY / "iqtree.trees").read_text(), n_resamples=100, rng=1
    )
    assert result.table.loc["Tree1", "tied_with"] == ("Tree2",)
    assert result.table["newick"].str.count(",").tolist() == [5, 5, 5]
    assert result.edges["trees"].sum() == 9
    assert (result.edges["status"] == "in every tree").equals(result.edges["trees"] == 3)
