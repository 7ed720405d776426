"""Writing a file so that its path holds the old contents or the new ones, never a part."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FilePath = str | os.PathLike[str]


def check_writable(path: FilePath) -> None:
    """Raise the `OSError` that writing ``path`` would, as far as that can be known beforehand."""
    target = Path(path).resolve()
    with _name_path_in_errors(path):
        if target.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if Path(path).exists() and not os.access(path, os.W_OK):  # a rename would ignore this
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if not _is_stream(path):
            tempfile.TemporaryFile(dir=target.parent).close()


def write_atomically(path: FilePath, contents: bytes) -> None:
    """Write a temporary file beside ``path``, flush it to the disk, and rename it to ``path``.

    A symbolic link is followed, and an existing file keeps its permissions. The caller decides
    whether an existing file may be replaced.
    """
    check_writable(path)
    target = Path(path).resolve()
    temporary = target.with_name(f".statscope-{uuid.uuid4().hex}.tmp")
    with _name_path_in_errors(path):
        if _is_stream(path):
            Path(path).write_bytes(contents)
            return
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def _is_stream(path: FilePath) -> bool:
    """Whether this is a pipe or a device such as /dev/stdout, which a rename would replace."""
    return Path(path).exists() and not Path(path).is_file()


@contextmanager
def _name_path_in_errors(path: FilePath) -> Iterator[None]:
    """Report an `OSError` under ``path``, not under the temporary file's name or none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
