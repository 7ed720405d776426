"""Before a class: compile every kernel, draw every template, and compute the opening views."""

from importlib import import_module

from tqdm import tqdm

from statscope_dashboard.frame.components.lesson import read_lesson
from statscope_dashboard.frame.execution.runs import subscribe_to_run
from statscope_dashboard.frame.lab import Lab
from statscope_dashboard.frame.plotting.template import draw_templates


def warm_up(labs: list[type[Lab]]) -> None:
    """Each lab's opening view to its end, and the first result of each example and lesson step."""
    # The first figure with no cached template would otherwise wait for this import.
    import_module("statscope_dashboard.frame.plotting.holoviews_backend")
    for lab_class in tqdm(labs, "Warming up", bar_format="{l_bar}{bar}| {n} of {total} labs"):
        steps = [step.settings for step in read_lesson(lab_class.get_directory()) if step.settings]
        examples = [{"dataset": name} for name in getattr(lab_class, "examples", ())]
        for settings in ({}, *examples, *steps):
            lab = lab_class()
            lab.reset(**settings)
            with subscribe_to_run(lab, share=True) as run:
                while run.result is None or not (settings or run.finished):
                    run.request_step().result()
            view = run.analysis.build_view(run.result, lab.with_display_settings(run.settings))
            draw_templates(view.figures.values())
