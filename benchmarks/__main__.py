"""Run every benchmark, or those named, and rewrite their tables and the chart in the manual.

    uv run python -m benchmarks [NAME ...]

The peers are Debian's iqtree and r-cran-{pvclust,glmnet,robustbase,proc,igraph,glasso}, and Python
packages that uv fetches. Leave the machine idle.
"""

import re
import subprocess
import sys
from pathlib import Path

from benchmarks.chart import draw_chart

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
SECTION = re.compile(r"<!-- (\w+) -->\n(.*?)<!-- end -->", re.S)
NEEDS = {"sir": ["uv", "run", "--with", "statsmodels", "python"]}


def run_benchmark(name: str) -> str:
    command = [*NEEDS.get(name, [sys.executable]), "-m", f"benchmarks.{name}"]
    printed = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as run:
        for line in run.stdout or ():
            print(line, end="", flush=True)
            printed += line
    if run.returncode:
        sys.exit(f"The benchmark {name} failed.")
    return "\n".join(re.findall(r"(?:^\|.*\n)+", printed, re.M))


def read_sections() -> dict[str, str]:
    return dict(SECTION.findall(PAGE.read_text("utf-8")))


if __name__ == "__main__":
    for name in sys.argv[1:] or read_sections():
        if name not in read_sections():
            sys.exit(f"There is no benchmark {name}. Choose from: {', '.join(read_sections())}.")
        tables = run_benchmark(name)
        before, marker, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
        after = rest[rest.index("<!-- end -->") :]
        PAGE.write_text(f"{before}{marker}\n{tables}\n{after}", "utf-8")
    draw_chart(read_sections(), PAGE.with_suffix(".svg"))
