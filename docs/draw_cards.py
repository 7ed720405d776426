"""Redraw the Home tab's pictures: ``python docs/draw_cards.py [SLUG]``."""

import sys

from statscope_dashboard.app import LABS
from statscope_dashboard.frame.export.matplotlib_backend import render_figure

for lab in LABS:
    if lab.slug in sys.argv[1:] or len(sys.argv) == 1:
        main_figure = next(iter(lab().view.figures.values()))
        picture = render_figure(main_figure, "png", size=(5.6, 3.2), bare=True)
        (lab.get_directory() / "card.png").write_bytes(picture)
