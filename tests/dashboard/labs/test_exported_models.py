"""A downloaded model, applied to the uploaded table with pandas alone, gives what is on screen."""

import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from statscope import roc
from statscope.io.export import to_csv
from statscope_dashboard import AucLab, CausalLab, IILassoLab, MatchingLab, ReductionLab, RobustLab
from statscope_dashboard.labs.auc.figures import plot_roc

RNG = np.random.default_rng(0)
PATIENTS = pd.DataFrame(RNG.lognormal(3, 0.4, (200, 3)), columns=["age", "glucose", "bmi"]).round(1)
RISK = np.log(PATIENTS) @ [2, 4, 0] + RNG.logistic(size=200)
PATIENTS.insert(0, "patient_id", RISK.rank().astype(int))  # it would be the best predictor
PATIENTS["group"] = np.where(RISK > 18.5, "case", "control")
MEASURED = PATIENTS.drop(columns="group").assign(y=RISK)
PREPARATIONS = [{}, {"standardize": True}, {"log": True, "standardize": True}]


def download(lab, name):
    view = lab.view
    table = view.get_downloads()[name]()
    return pd.read_csv(BytesIO(to_csv(table)), index_col=0)


def apply_model(model):
    terms = model.drop(["(intercept)", "(threshold)"], errors="ignore")
    columns = PATIENTS[terms.index]
    columns = np.log(columns) if (terms["transform"] == "log").all() else columns
    return (model.loc["(intercept)", "coef"] + columns @ terms["coef"]).to_numpy()


@pytest.mark.parametrize("steps", PREPARATIONS)
def test_the_auc_rule_reproduces_the_counts_on_screen(steps):
    lab = AucLab(PATIENTS, topic="roc", generator="logistic", threshold=0.6, **steps)
    model = download(lab, "model.csv")
    threshold = model.loc["(threshold)", "coef"]
    flagged = PATIENTS["group"][apply_model(model) >= threshold].value_counts()
    shown = re.search(r"flags (\d+) of \d+ cases and (\d+) of", " ".join(lab.view.notes))
    assert [flagged["case"], flagged["control"]] == [int(shown[1]), int(shown[2])]
    assert flagged["case"] > flagged["control"] > 0
    assert f"threshold of {threshold} " in lab.view.summary


@pytest.mark.parametrize("steps", PREPARATIONS)
def test_the_lasso_equation_reproduces_the_risks(steps):
    lab = IILassoLab(PATIENTS, **steps)
    model, view = download(lab, "model.csv"), lab.view
    path, point = view.result.select_points(view.settings)[0]
    risks = 1 / (1 + np.exp(-apply_model(model)))
    assert risks == pytest.approx(path.predict(view.settings.X)[:, point])
    assert risks.mean() == pytest.approx((PATIENTS["group"] == "case").mean(), abs=1e-4)
    assert set(model["predicts"]) == {"log odds of group 'case'"}
    assert "patient_id" not in model.index and "'patient_id' names the rows" in " ".join(view.notes)
    assert view.build_table().loc["(intercept)", "coef"] == path.intercept[point]


def test_swapping_the_case_negates_the_lasso_equation():
    plain, swapped = (
        download(IILassoLab(PATIENTS, swap=swap), "model.csv") for swap in (False, True)
    )
    assert swapped["coef"].tolist() == pytest.approx((-plain["coef"]).tolist(), rel=0.2)
    assert set(swapped["predicts"]) == {"log odds of group 'control'"}


@pytest.mark.parametrize("steps", PREPARATIONS)
def test_robust_residuals_and_sir_scores_are_reproduced(steps):
    robust = RobustLab(MEASURED, response="y", **steps)
    residuals = RISK.to_numpy() - apply_model(download(robust, "model.csv"))
    assert residuals == pytest.approx(robust.result.residuals)
    reduction = ReductionLab(MEASURED, n_directions=2, **steps)
    scores = download(reduction, "scores.csv")
    for direction, model in download(reduction, "model.csv").groupby("predicts"):
        assert apply_model(model) == pytest.approx(scores[direction].to_numpy())


def test_the_one_variable_view_shows_the_chosen_column():
    lab = RobustLab(MEASURED, model="one", response="glucose")
    assert lab.result.columns.tolist() == ["glucose"]


def test_matching_groups_columns_by_name_and_exports_every_item():
    names = [f"img{k}" for k in range(1, 4)] + [f"txt_{k}" for k in range(1, 8)]
    table = pd.DataFrame(RNG.normal(size=(80, 10)) + RNG.normal(size=(80, 1)), columns=names)
    lab = MatchingLab(table, n_resamples=5)
    assert "first: img1, img2, img3; second: txt_1, " in " ".join(lab.view.notes)
    embeddings = download(lab, "embeddings.csv")
    assert (
        embeddings.groupby("domain")["held_out"].agg(["size", "sum"]).values.tolist()
        == [[80, 20]] * 2
    )


def test_group_differences_name_the_groups():
    lab = CausalLab(PATIENTS, n_resamples=100)
    differences = download(lab, "differences.csv")
    assert {*differences["first_group"], *differences["second_group"]} == {"case", "control"}
    assert "patient_id" not in lab.result.model.columns


def test_a_single_roc_curve_can_be_plotted():
    result = roc(PATIENTS["glucose"], PATIENTS["group"])
    assert len(plot_roc(result)) == len(plot_roc(result.curve)) > 0
