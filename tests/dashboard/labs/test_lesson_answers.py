"""What a lesson says, the screen shows. Each lab's own tests hold the numbers behind the rest."""

import pytest

from statscope_dashboard.app import LABS
from statscope_dashboard.frame.components.lesson import read_lesson
from tests.dashboard.labs.lessons import compute_step_view, on_screen

# Lab -> step -> the lesson's words -> the screen's words after "Show me".
ANSWERS = {
    "region": {
        1: {"Also 0.023": "bootstrap gives 0.023", "lies 2 standard": "distance 2.00"},
        2: {"smaller: 0.009": "gives 0.009", "about 20%": "BP 20."},
        3: {"AU2 = 0.051": "0.051", "AU3 = 0.049": "0.049", "exact 0.050": "p-value is 0.050"},
        4: {"with order 4": "order 4", "have order 3": "order 3", "has order 1": "order 1"},
        5: {"to 0.027": "0.027", "to 0.031": "becomes 0.031", "to order 2": "order 2"},
        6: {"rejects 13.4%": "BP 13.4%", "DAU 6.5%": "DAU 6.5%"},
    },
    "clusters": {
        1: {"none does": "None of", "30 unrelated columns": "30 columns"},
        2: {"BP 0.93": "BP 0.93", "has five members": "Cluster 37 has 5 members"},
        3: {"reaches 0.99": "Cluster 37: AU 0.99"},
        4: {"one gets a box": "1 of 28 clusters holds"},
        5: {"More: 18": "18 are undecided"},
    },
    "trees": {
        1: {"0.7 behind": "(−0.7)", "105 ways": "105 trees"},
        2: {"Only 43%": "wins 43%"},
        3: {"SH keeps 31": "\nSH\n31\n", "KH 5": "\nKH\n5\n"},
        4: {"about 0.18": "AU 0.18", "only 2%": "BP 0.02"},
        5: {"has 0.98": "0.98", "about 0.96": "0.96"},
    },
    "iilasso": {
        1: {"selects 34": "Lasso selects 34"},
        2: {
            "from 0.97": "up to 0.97",
            "to 0.47, and 10": "10 variables (8 true), correlated up to 0.47",
        },
        3: {"0.20": "and 0.20", "0.69": "are 0.69", "correlation 0.8": "correlation 0.80"},
        4: {"30 times": "Over 30 replicates"},
        5: {"cannot rank": "do not set it apart"},
    },
    "robust": {
        1: {"gives 0.16": "gives 0.16", "gives 1.00": "slope is 1.00"},
        2: {"is 1.01": "slope is 1.01", "44.5%": "at 44.5%", "it is 44%": "44.0% was planted"},
        3: {"of 1.32": "Density-power 1.32", "gets 1.02": "spherical 1.02", "of 84%": "84% eff"},
        4: {"flags no row": "likelihood flags 0"},
        5: {"86% of rows": "86% of rows", "20,000 rows": "20,000 rows"},
        6: {"None.": "estimated at 0.0%", "30% contamination": "30.0% was planted"},
    },
    "sir": {
        1: {"one stands out": "finds 1 direction", "six variables": "6 variables"},
        2: {"distance of 0.79": "is 0.79", "reports a find": "finds 1 direction"},
        3: {"knows least": "knowing less estimates better"},
        5: {"give 0.30": "0.30 (known) and 0.30 (plug-in)", "gives 0.00": "kernel gives 0.00"},
        6: {"It is biased": "the kernel is biased"},
    },
    "auc": {
        1: {"AUC of 0.895": "0.895 (Fisher 0.895"},
        2: {"300 samples": "300 samples", "0.87 to 0.88": "0.870 to 0.88"},
        3: {"at 0.25": "against 0.25"},
        4: {"stays at 0.65": "from 0.650 to 0.650"},
        5: {"weight of 0.01": "0.01 from linear", "0.22": "0.22 from the learnt"},
        6: {"113 patients": "41 cases ('Poor') and 72 controls", "five *folds*": "5 folds"},
    },
    "matching": {
        1: {"about 90%": "91% of the items"},
        4: {"more than half": "54% of the items"},
        5: {"94% of the images": "94% from images", "all show": "100% from tags"},
        6: {"only 66%": "66% from images"},
    },
    "attachment": {
        1: {"has 0.7%": "hub has 0.7%", "5,000 edges": "5,001 edges"},
        2: {"Over 70%": "hub has 72."},
        4: {"About 0.7": "exponent is 0.70"},
        5: {"1.88 times": "1.88 times", "44,335": "44,335 edges"},
        6: {"Over 0.7": "exponent is 0.77"},
    },
    "graphical": {
        1: {"all 95": "95 of the 95", "over 200": "237 false"},
        2: {"reaches 0.97": "gives 0.97", "F1 of 0.90": "lasso's 0.90"},
        3: {"lasso's 0.95": "lasso's 0.95"},
        4: {"with 66": "66 edges"},
        5: {
            "chooses 47": "47 of the 55",
            "all 18": "18 of the 18",
            "29 more": "29 others",
        },
    },
    "graph-bootstrap": {
        1: {"is 0%": "truth 0.0%"},
        2: {"about 95%": "truth 94.5%"},
        3: {"SE × 1.0": "SE × 1.0"},
        4: {"1.7 times": "SE × 1.7"},
        5: {"about 70%": "truth 70.0%"},
    },
    "causal": {
        1: {"not *independent*": "y → x: independence p < 0.001"},
        2: {"too Gaussian": "too Gaussian"},
        3: {"= 300 rows": "5 variables, 300 rows", "one arrow that is not": "1 extra"},
        4: {"A and B, whose": "link them: A, B", "five arrows": "5 right"},
        5: {
            "10 of 36": "of 36 arrows",
            "6 are reversed and 20": "10 right, 6 reversed, 20 extra",
            "7,466": "11 variables, 7,466 rows",
        },
    },
}


@pytest.mark.parametrize(
    ("lab_class", "number"),
    [pytest.param(lab, n, id=f"{lab.slug}-step{n}") for lab in LABS for n in ANSWERS[lab.slug]],
)
def test_the_screen_shows_the_answer(lab_class, number):
    step, screen = (
        read_lesson(lab_class.get_directory())[number - 1],
        on_screen(compute_step_view(lab_class, number)),
    )
    for said, shown in ANSWERS[lab_class.slug][number].items():
        assert said in step.question + step.explanation
        assert shown in screen
