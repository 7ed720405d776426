"""The answers to the exercises in docs/teaching.md are those on the screen."""

from pathlib import Path

import pytest

from statscope_dashboard.app import LABS
from tests.dashboard.labs.lessons import create_lab_at_step, on_screen

PAGE = (Path(__file__).parents[3] / "docs" / "teaching.md").read_text("utf-8")
SPHERE = {"shape": "sphere", "u": 0.0}
ROC = {"dataset": "asah", "topic": "roc"}
# Lab -> (settings, the page's words, *the screen's words).
ANSWERS = {
    "region": [
        (SPHERE | {"radius": 2.0, "v": 4.0}, "0.006 against 0.070", "gives 0.006", "is 0.070"),
        (SPHERE | {"radius": 8.0, "v": 10.0}, "0.015 against 0.033", "gives 0.015", "is 0.033"),
        ({"preset": "far"}, "0.038 and 0.037", "gives 0.038", "becomes 0.037"),
    ],
    "clusters": [
        ({"by": "bp"}, "26 by BP", "26 of 71"),
        ({"by": "au"}, "30 by AU", "30 of 71"),
        ({"dataset": "lung"}, "22 by SI", "22 of 71"),
        ({"dataset": "lung"}, "AU 0.966 ± 0.009", "Cluster 51: AU 0.966 ± 0.009"),
    ],
    "trees": [
        ({"alpha": 0.2}, "Fewer: 3", "keeps 3 of"),
        ({"rank": 2}, "instead of 10", "keeps 10 of"),
        ({"rank": 2}, "has AU 0.52", ".519"),
        ({"rank": 2}, "0.78 and the second 0.61", ".784", ".609"),
    ],
    "iilasso": [
        ({"mode": "picture", "pair_correlation": 0.0}, "Both are 1.00", "1.00 and 1.00"),
        (
            {"mode": "picture", "pair_correlation": 0.95},
            "0.91 for IILasso and 0.05",
            "0.91 and 0.05",
        ),
        ({"correlation": 0.0}, "up to 0.53", "IILasso: correlations, up to 0.53"),
    ],
    "robust": [
        ({"model": "one", "gamma": 1.0}, "to 65%", "65% efficient"),
        ({"dataset": "stars"}, "−0.413, and the robust fit 2.98", "is 2.98", "gives -0.413"),
    ],
    "sir": [
        (
            {"dataset": "penguins"},
            "It finds both",
            "finds 2 directions",
            "4 variables",
            "3 classes",
        ),
        ({"dataset": "wave", "n": 2000}, "distance is 0.02", "is 0.02"),
    ],
    "auc": [
        (ROC | {"threshold": 0.3}, "95% and specificity 44%", "95% and specificity 44%"),
        (ROC | {"threshold": 0.8}, "46% and 94%", "46% and specificity 94%", "AUC is 0.828"),
        (ROC | {"swap": True}, "stays at 0.828", "AUC is 0.828"),
    ],
    "matching": [
        ({"dataset": "grid"}, "from 91%", "91% of", "prefers γ = 0.1"),
        ({"noise": 1.5}, "to 47%, and γ rises from 0.1 to 0.3", "47% of", "prefers γ = 0.3"),
        ({"dataset": "digits", "n_components": 5}, "89%, against", "89% from images"),
    ],
    "attachment": [
        ({"exponent": 0.5}, "estimate is 1.43", "1.43 times"),
        ({"exponent": 0.5}, "from 0.49–0.54", "0.49 to 0.54"),
        ({"exponent": 0.5, "n_steps": 250}, "to 0.47–0.57", "0.47 to 0.57"),
    ],
    "graphical": [
        (
            {"hub_preference": 0, "strength": 0.4},
            "(36 + 95) = 0.55",
            "36 of the 95",
            "0 false (F1 0.55",
        ),
    ],
    "graph-bootstrap": [
        ({"dataset": "karate"}, "0.109 to 0.402", "0.109 to 0.402"),
        ({"dataset": "karate", "scheme": "merged-edges"}, "0.169 to 0.342", "0.169 to 0.342"),
        ({"dataset": "latent"}, "covers 99.0%", "truth 99.0%"),
    ],
    "causal": [
        ({"dataset": "groups", "n_resamples": 300}, "A → B.", "differ in A → B (p"),
        ({"method": "parce", "shape": 0.0}, "too Gaussian", "too Gaussian"),
    ],
}


@pytest.mark.parametrize("lab_class", LABS, ids=lambda lab: lab.slug)
def test_the_answers_are_on_the_screen(lab_class):
    section = PAGE.split(f"### {lab_class.title}\n")[1].split("###")[0]
    assert section.count("*Answer:*") >= 2
    for settings, said, *shown in ANSWERS[lab_class.slug]:
        assert said in section
        screen = on_screen(create_lab_at_step(lab_class, **settings))
        assert all(words in screen for words in shown), (settings, screen)
