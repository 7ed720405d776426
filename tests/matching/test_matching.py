import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import statscope
import statscope_data
from statscope import (
    matching_correlation,
    matching_validation,
    simulate_matching,
    subspace_distance,
    table_domains,
)
from tests.matching import naive

REFERENCE = Path(__file__).parent / "reference"
DATA = pd.read_csv(REFERENCE / "cancor_data.csv")
PAIR = [DATA.iloc[:, :3], DATA.iloc[:, 3:]]
ONE_TO_ONE = [(0, i, 1, i, 1.0) for i in range(60)]


def make_random_case(seed):
    rng = np.random.default_rng(seed)
    domains = [rng.normal(5, 2, (12, p)) for p in (2, 4, 3)]
    d, e, i, j = rng.integers([3, 3, 12, 12], size=(80, 4)).T
    return domains, list(zip(d, i, e, j, rng.exponential(size=80), strict=True))


def test_one_to_one_links_give_r_cancor():
    expected = json.loads((REFERENCE / "cancor_expected.json").read_text())
    fit = matching_correlation(PAIR, ONE_TO_ONE, regularization=0, n_components=3)
    assert_allclose(fit.correlations, expected["cor"], atol=1e-10)
    assert fit.fitting_error == pytest.approx(3 - sum(expected["cor"]))
    for X, coordinates, name in zip(PAIR, fit.embeddings, ("xcoef", "ycoef"), strict=True):
        assert_allclose(abs(coordinates), abs((X - X.mean()) @ expected[name]) / 2**0.5, atol=1e-9)


def test_unlinked_items_do_not_change_cancor():
    with_unlinked = [np.vstack([X, X + 50]) for X in PAIR]
    fits = [matching_correlation(d, ONE_TO_ONE, regularization=0) for d in (PAIR, with_unlinked)]
    assert_allclose(fits[0].correlations, fits[1].correlations)


def test_tags_give_fishers_discriminant():
    table = statscope_data.load("penguins").drop(columns=["island", "sex", "year"]).dropna()
    data = table_domains(table, tags=["species"], test_share=0)
    fit = matching_correlation(data.domains, data.links, regularization=1e-8, n_components=2)
    X = data.domains["features"]
    scores = LinearDiscriminantAnalysis().fit_transform(X, table["species"])
    assert subspace_distance(fit.embeddings["features"].to_numpy(), scores) < 1e-5


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.01, 1]))
def test_blocks_equal_the_dense_definition(seed, gamma):
    domains, links = make_random_case(seed)
    fit = matching_correlation(
        domains, links, regularization=gamma, n_components=2, standardize=False
    )
    W = naive.build_weight_matrix(domains, links)
    values, y = naive.fit_dense(domains, W, gamma, 2)
    assert_allclose(fit.correlations[:2], values)
    assert_allclose(abs(np.vstack(fit.embeddings)), abs(y), atol=1e-8)
    assert fit.fitting_error == pytest.approx(naive.compute_error(y, W))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_units_and_the_order_of_links_do_not_matter(seed):
    domains, links = make_random_case(seed)
    rescaled = [X * 10.0 ** np.arange(X.shape[1]) + 1e4 for X in domains]
    reversed_links = [(e, j, d, i, 7 * w) for d, i, e, j, w in links[::-1]]
    expected = matching_correlation(domains, links).correlations
    assert_allclose(
        matching_correlation(rescaled, reversed_links).correlations, expected, atol=1e-8
    )


def test_cross_validation_equals_its_definition():
    domains, links = make_random_case(3)
    W, errors = naive.build_weight_matrix(domains, links), []
    for split in range(4):
        held_out = np.triu(W)
        held_out[held_out > 0] *= (
            np.random.default_rng([5, split]).random(np.sum(held_out > 0)) < 0.2
        )
        held_out += held_out.T
        errors.append(
            naive.compute_error(
                naive.fit_dense(domains, (W - held_out) / 0.8, 0.1, 2)[1], held_out / 0.2
            )
        )
    options = {"regularizations": [0.1], "n_components": 2, "held_out": 0.2, "standardize": False}
    for workers in (1, 2):
        actual = matching_validation(
            domains, links, n_resamples=4, rng=5, workers=workers, **options
        )
        assert actual.table.loc[0.1, "cv"] == pytest.approx(np.mean(errors))


def compute_mean_errors(sampling, resampling, draws):
    options = {"resampling": resampling, "n_components": 2, "n_resamples": 10, "workers": 1}
    tables = []
    for seed in range(draws):
        data = simulate_matching(sampling=sampling, rng=seed)
        options |= {"true_links": data.test_links, "rng": seed}
        tables.append(matching_validation(data.domains, data.links, **options).table)
    return sum(tables) / draws


def test_link_cross_validation_tracks_the_true_error():
    errors = compute_mean_errors("link", "link", 40)
    assert_allclose(errors["cv"], errors["true"], rtol=0.1)
    assert errors.loc[errors["cv"].idxmin(), "true"] < 1.02 * errors["true"].min()
    assert errors["fitting"].is_monotonic_increasing


def test_validation_selects_the_best_regularization_for_fixed_items():
    data, tables = simulate_matching(rng=1), []
    for seed in range(40):
        is_observed = np.random.default_rng(seed).random(8750) < 0.04
        links = data.test_links[is_observed].assign(weight=1)
        options = {"true_links": data.test_links, "n_resamples": 10, "rng": seed, "workers": 1}
        tables.append(matching_validation(data.domains, links, **options).table)
    errors = sum(tables) / 40
    assert errors["cv"].idxmin() == errors["true"].idxmin() == 0.1
    assert errors.loc[0.1, "cv"] == pytest.approx(errors.loc[0.1, "true"], rel=0.08)


def test_node_sampled_links_need_node_resampling():
    by_link, by_node = (
        compute_mean_errors("node", scheme, 20).loc[0.1] for scheme in ("link", "node")
    )
    assert by_link["cv"] < 0.7 * by_link["true"]
    assert by_node["cv"] == pytest.approx(by_node["true"], rel=0.2)


def test_robust_fit_downweights_wrong_links():
    data = simulate_matching(wrong=0.3, rng=2)
    links = matching_correlation(data.domains, data.links, robustness=1).links
    is_correct = links["row_a"] % 25 == links["row_b"] % 25
    assert links.loc[is_correct, "trust"].median() > 0.9
    assert links.loc[~is_correct, "trust"].median() < 0.1


def test_new_items_retrieval_and_precision():
    fit = matching_correlation(PAIR, ONE_TO_ONE)
    start, end = fit.embeddings
    assert_allclose(fit.embed(0, DATA.iloc[5:7, ::-1]), start[5:7])
    assert_allclose(fit.embed(0, PAIR[0].loc[5]), start[5:6])
    distances = np.linalg.norm(start.to_numpy()[:, None] - end.to_numpy(), axis=2)
    actual = fit.retrieve(0, PAIR[0], 1, k=3)
    assert (actual["item"] == distances.argsort(axis=1)[:, :3].ravel()).all()
    score = fit.precision(PAIR, ONE_TO_ONE).loc[0, 1]
    assert_allclose(score, [np.mean(distances.argmin(axis=1) == np.arange(60)), 1 / 60, 60])
    with pytest.raises(ValueError, match="lacks columns that the fit used: x2"):
        fit.embed(0, DATA.iloc[:, :2])


def test_text_ids_self_links_and_repeats():
    named = {name: X.rename(index="r{}".format) for name, X in zip("ab", PAIR, strict=True)}
    links = [("a", f"r{i}", "b", f"r{i}", 0.5) for i in [*range(60)] * 2]
    fit = matching_correlation(named, [*links, ("a", "r1", "a", "r1", 9)])
    assert_allclose(fit.correlations, matching_correlation(PAIR, ONE_TO_ONE).correlations)
    assert "itself, left out: 1." in repr(fit) and "were added: 60." in repr(fit)
    assert fit.embeddings["b"].index[3] == "r3"


@pytest.mark.parametrize(
    ("domains", "links", "options", "message"),
    [
        (PAIR, [(0, 1, 2, 1, 1)], {}, "unknown domain '2'"),
        (PAIR, [(0, 1, 1, 60, 1)], {}, "row '60', which domain '1' lacks"),
        (PAIR, [(0, -1, 1, 1, 1)], {}, "row '-1'"),
        (PAIR, [(0, 1, 1, 1, -2)], {}, "negative weight -2"),
        (PAIR, [(0, 1, 1, 1, np.nan)], {}, "'weight' has a missing value"),
        (PAIR, [(0, 1, 1, 1, 0)], {}, "No link joins"),
        (PAIR, [], {}, "0 rows"),
        (PAIR, ONE_TO_ONE[:1], {}, "do not differ"),
        (PAIR, ONE_TO_ONE[:4], {"regularization": 0}, "Domain '1' .* above zero"),
        (PAIR, ONE_TO_ONE, {"n_components": 4}, "give 3 components"),
        ([PAIR[0], PAIR[1][:0]], ONE_TO_ONE, {}, "Domain '1': .* too few rows"),
        ([*PAIR, DATA], ONE_TO_ONE, {}, "joins domain '2'"),
        ([DATA, np.ones((2, 4000))], ONE_TO_ONE, {}, "limit is 4,000"),
    ],
)
def test_invalid_input_raises_specific_errors(domains, links, options, message):
    with pytest.raises(ValueError, match=message):
        matching_correlation(domains, links, **options)


def test_a_table_with_blank_views_and_several_tags():
    table = pd.DataFrame({"x": [1, 2, 3], "y": [4, None, 6], "tag": ["a; b", "b", None]})
    data = table_domains(table, views={"second": ["y"]}, tags=["tag"], test_share=0)
    assert data.links.iloc[:, :4].to_numpy().tolist() == [
        ["features", 0, "second", 0], ["features", 2, "second", 2],
        ["features", 0, "tags", "a"], ["features", 0, "tags", "b"], ["features", 1, "tags", "b"],
        ["second", 0, "tags", "a"], ["second", 0, "tags", "b"],
    ]  # fmt: skip
    held_out = table_domains(DATA, views={"second": ["x5", "x6"]}, rng=1)
    assert len(held_out.test_links) == 15 and not set(held_out.test_links.row_a) & set(
        held_out.links.row_a
    )


def test_a_million_links_take_a_fraction_of_a_gigabyte():
    rng = np.random.default_rng(0)
    domains, links = list(rng.normal(size=(2, 100_000, 10))), np.ones((10**6, 4), int)
    links[:, 0], links[:, 1::2] = 0, rng.integers(100_000, size=(10**6, 2))
    tracemalloc.start()
    fit = matching_correlation(domains, links)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.n_links > 999_000 and peak < 300e6


def test_more_columns_than_items_can_be_cross_validated_by_default():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 200)))
    data = statscope.table_domains(table, views={"second": range(100, 200)}, rng=1)
    validation = statscope.matching_validation(data.domains, data.links, n_resamples=5, rng=1)
    assert validation.n_components <= len(data.links) / 2 and not validation.notes
