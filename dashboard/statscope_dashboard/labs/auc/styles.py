"""The label and colour of each generator and method."""

from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY

GENERATOR_LABELS = {
    "optimal": "Optimal",
    "linear": "Linear",
    "probit": "Probit",
    "logistic": "Logistic",
    "sigmoid": "Sigmoid",
    "quadratic": "Quadratic",
    "kullback-leibler": "Kullback-Leibler",
}
METHOD_LABELS = {
    "score": "Score",
    "generalized": "Generalized",
    "fisher": "Fisher",
    "logistic-regression": "Logistic regression",
}
COLOURS = {
    "score": GREEN,
    "generalized": GREEN,
    "optimal": GREEN,
    "fisher": GREY,
    "linear": GREY,
    "logistic-regression": PINK,
    "logistic": SKY,
    "probit": RED,
    "kullback-leibler": PINK,
}
CONTROL_COLOUR, CASE_COLOUR = BLUE, ORANGE
FITTED_COLOUR, LINEAR_COLOUR = COLOURS["generalized"], COLOURS["linear"]
