from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import statscope
import statscope_data
from statscope.bootstrap.resampling import stream_hit_counts
from statscope_dashboard.cli import main

X = pd.DataFrame(np.random.default_rng(0).normal(size=(43, 5)).round(4), columns=list("abcde"))


@pytest.fixture
def file(tmp_path):
    X.rename("gene {}".format).to_csv(tmp_path / "in.csv", sep=";", decimal=",", index_label="gene")
    return tmp_path / "in.csv"


def run(*arguments):
    return CliRunner().invoke(main, ["clusters", *map(str, arguments)])


def test_the_printed_table_records_how_to_repeat_it(file):
    printed = run(file, "--seed", 7, "--replicates", 50, "--scales", "1,2,3").stdout
    record = f"n_resamples 50; relative_sizes 1 2 3; seed 7; statscope {statscope.__version__}"
    assert record in printed
    assert "Clustered 5 columns; resampled 43 rows." in printed


def test_the_written_record_reproduces_the_written_table(file):
    assert run(file, "--linkage", "ward", "--output", file.with_name("out.csv")).exit_code == 0
    written = pd.read_csv(file.with_name("out.csv"))
    record = written.iloc[0]
    again = statscope.cluster_bootstrap(
        X,
        distance=record["metric"],
        linkage=record["linkage"],
        n_resamples=record["n_resamples"],
        relative_sizes=[float(word) for word in record["relative_sizes"].split()],
        rng=record["seed"],
    )
    assert written["au"].tolist() == pytest.approx(again.table["au"].tolist())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--linkage", "wards"], "Did you mean 'ward'"),
        (["--exclude", "f"], "no column 'f'"),
        (["--output", "{}"], "would overwrite"),
        (["--output", "{}.d/out.csv"], "no directory"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(file, options, message):
    before = file.read_bytes()
    outcome = run(file, *(option.format(file) for option in options))
    assert outcome.exit_code == 1
    assert message in outcome.stderr
    assert file.read_bytes() == before


def test_trees_prints_both_tables_and_writes_the_librarys(tmp_path):
    directory = Path(__file__).parents[1] / "bootstrap" / "trees" / "reference"
    command = [
        "trees",
        f"{directory}/paml.lnf",
        "--newick",
        f"{directory}/iqtree.trees",
        "--seed",
        "1",
    ]
    printed = CliRunner().invoke(main, command).stdout
    assert all(text in printed for text in ("Compared 3 trees", "au_plain", "Mouse, Opossum"))
    CliRunner().invoke(main, [*command, "--output", str(tmp_path / "out.csv")])
    expected = statscope.tree_test(
        statscope.read_site_loglik(directory / "paml.lnf"), rng=1
    ).report()
    assert pd.read_csv(tmp_path / "out.csv")["kh"].tolist() == pytest.approx(
        expected["kh"].tolist()
    )


def test_ctrl_c_writes_a_partial_result_and_resume_finishes_it(file, monkeypatch):
    def interrupted(count_hits, *arguments, **options):
        yield next(stream_hit_counts(count_hits, *arguments, **options))
        raise KeyboardInterrupt

    out, tree, saved = (file.with_name(name) for name in ("out.csv", "tree.nwk", "run.json"))
    options = ["--linkage", "ward", "--gaps", "complete", "--seed", 3, "--replicates", 2500]
    with monkeypatch.context() as patch:
        patch.setattr("statscope.bootstrap.multiscale_run.stream_hit_counts", interrupted)
        outcome = run(file, *options, "--output", out, "--newick", tree, "--save", saved)
    share = "1,000 of 2,500 replicates per scale"
    assert outcome.exit_code == 130
    assert outcome.stdout.startswith(f"PARTIAL RESULT: interrupted after {share}.")
    assert set(pd.read_csv(out)["partial"]) == {share}
    assert tree.read_text().startswith(f"[partial: {share}]")

    assert "would overwrite" in run(file, *options, "--save", saved).stderr
    assert "would overwrite" in run(file, "--resume", saved, "--output", saved).stderr
    assert "other data" in run(file, "--resume", saved, "--standardize").stderr
    assert "other settings" in run(file, "--resume", saved, "--gaps", "pairwise").stderr
    assert run(file, "--resume", saved).stdout == run(file, *options).stdout
    assert run(file, "--resume", saved, "--replicates", 3000, "--save", saved).exit_code == 0
    assert statscope.load_run(saved).tally.drawn == 3000


@pytest.mark.parametrize(("options", "column_count"), [([], 5), (["--include", "GeneID"], 6)])
def test_a_numeric_identifier_names_the_rows(tmp_path, options, column_count):
    table = X.assign(GeneID=range(1000, 1000 + 7 * len(X), 7))[["GeneID", *X]]
    table.to_csv(tmp_path / "counts.csv", index=False)
    outcome = run(tmp_path / "counts.csv", "--replicates", 5, *options)
    assert f"Clustered {column_count} columns; resampled 43 rows." in outcome.stdout
    assert ("Column 'GeneID' names the rows." in outcome.stderr) == (not options)


def test_a_fault_of_the_program_keeps_its_traceback(file, monkeypatch):
    monkeypatch.setattr(statscope, "cluster_bootstrap", lambda *_, **__: float("a fault"))
    assert type(run(file).exception) is ValueError


def test_a_glob_of_score_files_is_taken_in_numerical_order(tmp_path):
    scores = statscope_data.load("mammals").iloc[:100, :12]
    for name, column in scores.items():
        column.to_csv(tmp_path / f"{name}.csv", index=False)
    paths = sorted(map(str, tmp_path.glob("*.csv")))
    printed = CliRunner().invoke(main, ["trees", *paths, "--replicates", "5"]).stderr
    assert printed.index("Tree2.csv") < printed.index("Tree10.csv")
