"""Colours that read on light and dark pages, and for colour-blind readers (Okabe and Ito)."""

from typing import Any

BLUE = "#1683c9"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PINK = "#cc79a7"
SKY = "#56b4e9"
GREY = "#7b828c"
INK = "#444444"  # for text and strokes; a page replaces it with its own text's colour
PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY)
DIVERGING = "RdBu_r"
# Pixels on and off. Each repeats within the width of a legend's sample.
DASHES = {
    "solid": (),
    "dashed": (5, 4),
    "dotted": (2, 3),
    "long": (13, 4),
    "dash-dot": (8, 3, 2, 3),
    "dash-dot-dot": (7, 3, 2, 2, 2, 3),
}
MARKERS = ("circle", "square", "triangle", "diamond", "x")

# The multiscale bootstrap's methods, which several labs show.
P_VALUE_COLOURS = {
    "bp": RED,
    "au": BLUE,
    "au2": SKY,
    "au3": BLUE,
    "si": GREEN,
    "dbp": ORANGE,
    "dau": PINK,
    "mc": GREY,
    "exact": GREY,
}

PAGE_THEME = {
    "light": {"palette": {"primary": {"main": "#14568c"}}},
    "dark": {"palette": {"primary": {"main": "#6cb7ee"}}},
}
PAGE_STYLE = {
    "& .header": {"backgroundColor": "#14568c", "backgroundImage": "none", "color": "white"},
    "& .header .MuiLinearProgress-root": {"display": "none"},
    "& .header .MuiToolbar-root, & .main .MuiToolbar-root": {"minHeight": "48px"},
}
TABS_STYLE = {"& .MuiTab-root": {"textTransform": "none", "minWidth": 0, "fontSize": "15px"}}
HEADER_BUTTON: dict[str, Any] = {
    "variant": "text",
    "size": "small",
    "align": "center",
    "margin": (0, 2),
    # A phone has room for the icons alone.
    "sx": {
        "color": "white",
        "minWidth": 36,
        "& .MuiButton-icon > *": {"fontSize": "20px !important"},
        "@media (max-width: 600px)": {"fontSize": 0, "& .MuiButton-icon": {"margin": 0}},
    },
}
