"""Reading uploaded per-site log-likelihoods, with or without their Newick trees."""

from statscope import InputError
from statscope.io import (
    contains_trees,
    decode_text,
    is_workbook,
    load_bytes,
    parse_site_loglik,
    undo_alphabetical_order,
)
from statscope.results import format_truncated_list
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.data.upload import PASTED, UserTable
from statscope_dashboard.frame.execution.live_run import format_user_error

BYTES_PER_VALUE = 8  # the limit on an upload also holds for the table that it expands to


def read_upload_or_error(
    files: dict[str, bytes], earlier_scores: dict[str, bytes], max_bytes: int
) -> UserTable:
    """`read_upload`, except that a failure keeps ``earlier_scores`` for the next Newick file."""
    try:
        return read_upload(files, earlier_scores, max_bytes)
    except Exception as error:
        return UserTable(error_message=format_user_error(error), companion_files=earlier_scores)


def read_upload(
    files: dict[str, bytes], earlier_scores: dict[str, bytes], max_bytes: int
) -> UserTable:
    """Parse the score files among ``files``, or else ``earlier_scores``."""
    contents: dict[str, bytes] = {}
    for name in sorted(files):
        contents[name] = load_bytes(files[name], max_bytes)
        if sum(map(len, contents.values())) > max_bytes:
            raise InputError(f"The files unpack to over {max_bytes // 10**6:,} MB in all.")
    texts = {name: text for name, raw in contents.items() if (text := _decode_newick(raw))}
    names = [name for name in contents if name not in texts]
    ordered = [names[index] for index in undo_alphabetical_order(names)]
    scores = {name: contents[name] for name in ordered} or earlier_scores
    if not scores or len(texts) > 1:
        raise InputError("Upload the per-site log-likelihoods, with at most one Newick file.")
    table = parse_site_loglik(scores, max_bytes // BYTES_PER_VALUE)
    code: list[str] = [format_call("data = statscope.read_site_loglik", *scores)]
    for name in texts:
        code.append(
            format_call("newick = open", name, encoding=decode_text(contents[name], None)[1])
            + ".read()"
        )
    shape = f"{len(table):,} {table.index.name or 'site'}s, {table.shape[1]:,} trees"
    return UserTable(
        table,
        error_message="",
        description=f"{format_truncated_list([*scores, *texts])}: {shape}.",
        code=tuple(code),
        pasted_bytes=(scores | contents).get(PASTED, b""),
        companion_text=next(iter(texts.values()), ""),
        companion_files=scores,
    )


def _decode_newick(raw: bytes) -> str:
    """Return a file's text if it contains trees, or else an empty string."""
    text = "" if is_workbook(raw) or b";" not in raw else decode_text(raw, None)[0]
    return text if contains_trees(text) else ""
