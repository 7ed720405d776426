"""python -m benchmarks.accuracy [METHOD ...]  rewrites those tables in docs/accuracy.md."""

import argparse
import re
import time
from importlib import import_module
from pathlib import Path

from benchmarks.accuracy import METHODS
from benchmarks.accuracy.study import format_markdown

PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"


def rewrite(page: Path, method: str) -> str:
    """Run a method's studies, and put their table between its markers."""
    table = format_markdown(import_module(f"benchmarks.accuracy.{method}").STUDIES)
    between = rf"(?<=<!-- {method} -->\n).*?(?=<!-- /{method} -->)"
    before, after = re.split(between, page.read_text("utf-8"), flags=re.S)
    page.write_text(f"{before}\n{table}\n\n{after}", "utf-8", newline="\n")
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help=f"by default all of {', '.join(METHODS)}")
    methods = parser.parse_args().methods or METHODS
    if unknown := set(methods) - set(METHODS):
        parser.error(f"No such method: {', '.join(unknown)}. Choose from {', '.join(METHODS)}.")
    for method in methods:
        started = time.process_time()
        table = rewrite(PAGE, method)
        print(f"{method}: {time.process_time() - started:.0f} CPU seconds\n\n{table}\n", flush=True)
