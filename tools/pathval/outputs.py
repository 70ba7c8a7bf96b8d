"""Writing files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pathval.errors import PathvalError, naming

STANDARD_OUTPUT = 1


def check_target(file: Path, **inputs: Path | None) -> None:
    """Fails before the work, and not after it, if the file cannot be written or is an input.

    The inputs go by what the message calls them.
    """
    if file.is_dir():
        raise PathvalError(f"cannot write {file}: it is a folder")
    if not file.parent.is_dir():
        raise PathvalError(f"cannot write {file}: there is no folder {file.parent}")
    if file.exists() and not os.access(file, os.W_OK):
        raise PathvalError(f"cannot write {file}: it is read-only")
    for role, source in inputs.items():
        if source and file.is_file() and file.samefile(source):
            raise PathvalError(f"writing {file} would overwrite the {role}; choose another file")


def is_standard_output(file: Path) -> bool:
    """Under any name, such as /dev/stdout. What goes to /dev/null is in nobody's way."""
    if not file.exists() or file.samefile(os.devnull):
        return False
    return os.path.samestat(file.stat(), os.fstat(STANDARD_OUTPUT))


@contextmanager
def whole_file(file: Path) -> Iterator[BinaryIO]:
    """What the block writes takes the file's place once the block has ended well.

    A pipe, a device or the standard output cannot be replaced, and gets the bytes as they come.
    """
    with naming(file):
        if is_standard_output(file):
            with open(STANDARD_OUTPUT, "wb", closefd=False) as stream:
                yield stream
        elif file.exists() and not file.resolve().is_file():
            with file.open("wb") as stream:
                yield stream
        else:
            with _replacement(file.resolve()) as stream:
                yield stream


def write_text(file: Path, text: str) -> None:
    with whole_file(file) as stream:
        stream.write(text.encode())


@contextmanager
def _replacement(file: Path) -> Iterator[BinaryIO]:
    draft = file.with_name(f".pathval-unfinished-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
