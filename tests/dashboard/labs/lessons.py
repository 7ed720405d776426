"""Labs at the steps of their lessons. Each is computed once, so a test must not change it."""

from functools import cache

from statscope_dashboard.frame.components.lesson import read_lesson


def create_lab_at_step(lab_class, **settings):
    return _create_cached_lab(lab_class, tuple(sorted(settings.items())))


def compute_step_view(lab_class, number, **changes):
    return create_lab_at_step(
        lab_class, **read_lesson(lab_class.get_directory())[number - 1].settings | changes
    )


@cache
def _create_cached_lab(lab_class, settings):
    lab = lab_class()
    lab.reset(**dict(settings))
    return lab


def on_screen(lab):
    """The words that a student can read without hovering or opening the table."""
    view = lab.view
    words = [view.summary, *view.notes]
    for figure in view.figures.values():
        words += [figure.title, figure.xlabel, *(figure.xticks or {}).values()]
        words += (figure.yticks or {}).values()
        words += [text for mark in figure.marks for text in mark.columns.get("text", ())]
    return "\n".join(words)
