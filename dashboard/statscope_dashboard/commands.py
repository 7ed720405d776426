"""The commands that analyse a file in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial, reduce
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from statscope import ConvergenceError, InputError

if TYPE_CHECKING:
    import pandas as pd

Command = Callable[..., None]
INTERRUPTED = 130  # the shell's exit status for Ctrl-C
OUTPUT = click.Path(dir_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _make_list_parser(convert: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    def parse(text: str) -> list[Any]:
        return [convert(word) for word in text.replace(",", " ").split()]

    parse.__name__ = "list"
    return parse


def _parse_header_row(text: str) -> int | str:
    return text if text == "none" else int(text)


READING_OPTIONS = {
    "sheet": click.option("--sheet", help="The workbook's sheet."),
    "header_row": click.option(
        "--header-row", type=_parse_header_row, metavar="N|none", help="From 1."
    ),
    "decimal": click.option("--decimal", type=click.Choice([".", ","])),
    "separator": click.option("--separator", help="One character; found by default."),
    "encoding": click.option("--encoding", help="Such as cp932; found by default."),
    "skip_rows": click.option("--skip-rows", type=_make_list_parser(int), help="Such as 2,31."),
    "missing": click.option("--missing", multiple=True, help="Another missing-value code."),
    "text_columns": click.option("--text-columns", multiple=True, help="A column that is text."),
    "similar_labels": click.option(
        "--similar-labels", type=click.Choice(["merge", "keep"]), help="Such as case and Case."
    ),
}
PREPARATION_OPTIONS = {
    "row_labels": click.option("--row-labels", help="The column that names the rows."),
    "transpose": click.option("--transpose", is_flag=True, help="Swap rows and columns."),
    "exclude": click.option("--exclude", multiple=True, help="A column to leave out."),
    "include": click.option(
        "--include",
        multiple=True,
        help="A column to analyse, although it looks like an identifier.",
    ),
    "log": click.option("--log", is_flag=True, help="Take logarithms."),
    "standardize": click.option("--standardize", is_flag=True, help="Give columns unit variance."),
}


def _combine_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def add_resampling_options(*, replicates: int, fit: str) -> Callable[[Command], Command]:
    return _combine_options(
        click.option("--replicates", "n_resamples", default=replicates, help="Per scale."),
        click.option(
            "--scales", "relative_sizes", type=_make_list_parser(float), help="m/n: 0.5,1,1.5"
        ),
        click.option("--fit", type=click.Choice(["narrow", "binomial", "wide"]), default=fit),
        click.option("--seed", "rng", type=int, help="Drawn and recorded by default."),
        click.option("--workers", type=int, help="Threads; one per core by default."),
        click.option(
            "--device",
            type=click.Choice(["auto", "cpu", "gpu", "hybrid"]),
            default="auto",
            hidden=find_spec("cupy") is None,
            help="hybrid is the GPU and the CPU together.",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        click.option("--save", type=OUTPUT, help="Save the run as it goes, as JSON."),
        click.option("--resume", type=FILE, help="Finish or extend a saved run, and update it."),
    )


@contextmanager
def report_user_errors() -> Iterator[None]:
    """Report what the user can correct as a message. Any other error keeps its traceback."""
    try:
        yield
    except (InputError, ConvergenceError, OSError, MemoryError) as error:
        raise click.ClickException(str(error) or "Out of memory.") from error


@contextmanager
def run_resampling(
    analysis: Callable[..., Any], data: Any, options: dict[str, Any]
) -> Iterator[Any]:
    """Yield the result. After Ctrl-C it is partial, and the exit status is INTERRUPTED."""
    from statscope import Interrupted

    address, resume = options.pop("scheduler"), options.pop("resume")
    options |= _load_resumed_options(resume) if resume else {}
    with _connect_to_scheduler(address) if address else nullcontext() as client:
        try:
            result = analysis(data, client=client, **options)
        except Interrupted as interruption:
            result = interruption.result
    if result.partial:
        click.echo(f"PARTIAL RESULT: interrupted after {result.partial}.")
    yield result
    if result.partial:
        if options["save"]:
            click.echo(f"To continue, use --resume {options['save']}", err=True)
        click.get_current_context().exit(INTERRUPTED)


def _load_resumed_options(path: Path) -> dict[str, Any]:
    """The saved run's options, in place of those that were left at their defaults."""
    from statscope import load_run

    run, context = load_run(path), click.get_current_context()
    if run.problem.analysis != context.command.name:
        raise InputError(f"{path} is a run of {run.problem.analysis}, not {context.command.name}.")
    saved = run.options | {"n_resamples": run.requested, "save": path}
    given = {
        "missing" if name == "gaps" else name
        for name in context.params.keys() - READING_OPTIONS.keys()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    return {name: value for name, value in saved.items() if name not in given}


def _connect_to_scheduler(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install statscope's cluster extra.") from None
    try:
        client = Client(address, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {address} is not an address: {error}") from error
    except OSError as error:
        raise OSError(f"No Dask scheduler answers at {address}: {error}") from error
    if not client.nthreads():
        click.echo("Waiting for the cluster's first worker.", err=True)
    return client


def load_table(file: Path, options: dict[str, Any]) -> tuple["pd.DataFrame", dict[str, Any]]:
    """Read a file, and choose the options of `prepare_table`. Pops both from ``options``."""
    from statscope import inspect_table, suggest_preparation
    from statscope.checks import require_columns

    reading = inspect_table(file, **{name: options.pop(name) for name in READING_OPTIONS})
    for line in (f"Read {reading.description}", *reading.notes):
        click.echo(line, err=True)
    steps = {name: options.pop(name) for name in PREPARATION_OPTIONS}
    included, table = steps.pop("include"), reading.table
    if not steps["transpose"]:
        require_columns(table, included)
    guess = suggest_preparation(table)
    if steps["row_labels"] is None and guess["row_labels"] not in (*steps["exclude"], *included):
        steps["row_labels"] = guess["row_labels"]
    if not steps["transpose"]:  # which leaves out these columns by itself
        chosen = (None, steps["row_labels"], *steps["exclude"], *included)
        guessed = [name for name in (guess["row_labels"], *guess["exclude"]) if name not in chosen]
        steps["exclude"] = [*steps["exclude"], *guessed]
    return table, steps


def _cluster_table(steps: dict[str, Any], table: "pd.DataFrame", **options: Any) -> Any:
    from statscope import cluster_bootstrap, prepare_table
    from statscope.bootstrap import LEGACY_FLOAT_CONVERTERS, CheckpointMismatchError

    prepared = prepare_table(table, **steps)
    for line in prepared.notes:
        click.echo(line, err=True)
    try:
        return cluster_bootstrap(prepared.X, **options)
    except CheckpointMismatchError:
        # The library recognises legacy floats only as they were read, not after these steps.
        for convert in LEGACY_FLOAT_CONVERTERS if steps["log"] or steps["standardize"] else ():
            converted, floats = table.copy(), table.select_dtypes(float)
            converted[floats.columns] = convert(floats.to_numpy())
            with suppress(CheckpointMismatchError):
                return cluster_bootstrap(prepare_table(converted, **steps).X, **options)
        raise


@click.command(context_settings={"show_default": True})
@click.argument("file", type=FILE)
@click.option("--distance", default="correlation", help="One of pvclust's.")
@click.option("--power", default=2.0, help="Of the Minkowski distance.")
@click.option("--linkage", default="average", help="One of SciPy's, or ward.D.")
@click.option("--gaps", type=click.Choice(["pairwise", "complete", "error"]), default="pairwise")
@add_resampling_options(replicates=1000, fit="narrow")
@click.option("--level", type=click.FloatRange(0, 1), default=0.95)
@click.option("--by", type=click.Choice(["si", "au", "bp"]), default="si", help="The p-value type.")
@click.option("--output", type=OUTPUT, help="Write a CSV file.")
@click.option("--newick", type=OUTPUT, help="Write the tree.")
@_combine_options(*READING_OPTIONS.values(), *PREPARATION_OPTIONS.values())
def clusters(
    file: Path,
    gaps: str,
    level: float,
    by: str,
    output: Path | None,
    newick: Path | None,
    **options: Any,
) -> None:
    """Cluster the columns of FILE, and resample its rows to test every cluster."""
    from statscope.io import to_csv

    check_outputs([file], [output, newick], options["save"], options["resume"])
    with report_user_errors():
        table, steps = load_table(file, options)
    analysis = partial(_cluster_table, steps)
    with (
        report_user_errors(),
        run_resampling(analysis, table, options | {"missing": gaps}) as result,
    ):
        lines, table = result.summary(level, by)
        click.echo("\n".join(lines))
        record = {"level": level, "by": by} | result.provenance()
        outputs = [(output, to_csv(result.report(level, by).assign(**record)), table.to_string())]
        if newick:
            outputs.append((newick, (text := result.to_newick()).encode(), text))
        write_outputs(outputs)


@click.command(context_settings={"show_default": True})
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option(
    "--newick", type=FILE, help="The scored trees, as Newick or NEXUS, to test their edges."
)
@add_resampling_options(replicates=10_000, fit="binomial")
@click.option("--alpha", type=click.FloatRange(0, 1), default=0.05, help="The level of the test.")
@click.option("--output", type=OUTPUT, help="Write the trees' table as CSV.")
@click.option("--edges-output", type=OUTPUT, help="Write the edges' table as CSV.")
def trees(
    files: tuple[Path, ...],
    newick: Path | None,
    alpha: float,
    output: Path | None,
    edges_output: Path | None,
    **options: Any,
) -> None:
    """Test the trees whose per-site log-likelihoods are in FILES."""
    from statscope import read_site_loglik, tree_test
    from statscope.bootstrap import format_support_table
    from statscope.io import flatten_table, to_csv

    if edges_output and not newick:
        raise click.ClickException("--edges-output needs --newick.")
    check_outputs(
        [*files, *filter(None, [newick])],
        [output, edges_output],
        options["save"],
        options["resume"],
    )
    with report_user_errors():
        site_loglik = read_site_loglik(*_order_files(files, options["resume"]))
    with (
        report_user_errors(),
        run_resampling(tree_test, site_loglik, options | {"newick": newick}) as result,
    ):
        lines, table = result.summary(alpha)
        click.echo("\n".join(lines))
        record = {"alpha": alpha} | result.provenance()
        outputs = [(output, to_csv(result.report(alpha).assign(**record)), table.to_string())]
        if newick:
            edges = format_support_table(result.edges.sort_values("bp", ascending=False))
            columns = ["edge", "au", "se_au", "si", "bp", "kh", "sh", "status", "taxa"]
            text = flatten_table(edges)[columns].to_string(index=False)
            outputs.append((edges_output, to_csv(result.edges.assign(**record)), text))
        write_outputs(outputs)


def _order_files(files: tuple[Path, ...], resume: Path | None) -> list[Path]:
    """A shell glob's files in natural order. A run without the key "floats" keeps their order."""
    from statscope import load_run
    from statscope.io import undo_alphabetical_order

    if resume and load_run(resume).has_legacy_floats:
        return list(files)
    ordered = [files[index] for index in undo_alphabetical_order(list(map(str, files)))]
    if ordered != list(files):
        click.echo(f"Files in numerical order: {', '.join(map(str, ordered))}", err=True)
    return ordered


def write_outputs(outputs: list[tuple[Path | None, bytes, str]]) -> None:
    """Write each (path, contents, text). With no path, or if writing fails, print the text."""
    from statscope.io import write_atomically

    errors = []
    for path, contents, text in outputs:
        if path:
            try:
                write_atomically(path, contents)
                continue
            except OSError as error:
                errors.append(
                    f"Cannot write {path}: {error.strerror}. The result is printed instead."
                )
        click.echo("\n" + text)
    if errors:
        raise click.ClickException("\n".join(errors))


def check_outputs(
    inputs: list[Path], outputs: list[Path | None], save: Path | None, resume: Path | None
) -> None:
    """Refuse, before the work starts, a path that would lose the data or the result."""
    from statscope.io import check_writable

    if save and resume and save.resolve() == resume.resolve():
        save = None
    taken = list(inputs)
    for path in filter(None, [resume, save, *outputs]):
        if not path.resolve().parent.is_dir():
            raise click.ClickException(f"There is no directory {path.parent} to write to.")
        if any(
            path.resolve() == other.resolve()
            or (path.exists() and other.exists() and path.samefile(other))
            for other in taken
        ):
            raise click.ClickException(
                f"Writing to {path} would overwrite another file of this run."
            )
        taken.append(path)
    with report_user_errors():
        for path in filter(None, [save or resume, *outputs]):
            check_writable(path)
