"""Checking what a user gives a Line, so that none of it means anything to Click's language."""

import re
from collections.abc import Mapping, Sequence

from pathval.running.schemes import Scheme
from pathval.running.tuning import is_of_pathinfo
from pathval.support.errors import PathvalError, quoted
from pathval.topology.model import LONGEST_NAME, NODE_NAME

Value = str | int | float | bool
Tuning = Mapping[str, Value | Sequence[Value]]

WORDS = re.compile(r"[\w.-]+( [\w.-]+)*", re.ASCII)
SEEDS = range(2**64)
TIMES = range(2**32)


def checked_path(path: str | Sequence[str]) -> tuple[str, ...]:
    if not isinstance(path, Sequence):
        raise PathvalError(f"a path is node names, such as 's r d', not {quoted(path)}")
    nodes = tuple(path.split() if isinstance(path, str) else path)
    for node in nodes:
        if not isinstance(node, str) or not NODE_NAME.fullmatch(node):
            raise PathvalError(
                f"{quoted(node)} is no name for a node: use 1 to {LONGEST_NAME} letters, digits, "
                "'_', '.' and '-', and start with neither of the last two"
            )
    if len(nodes) < 2:
        raise PathvalError("a path needs a source and a destination, such as 's r d'")
    return nodes


def checked_seed(seed: int) -> int:
    if type(seed) is not int or seed not in SEEDS:
        raise PathvalError(f"a seed is a whole number from 0 to 2^64 - 1, not {quoted(seed)}")
    return seed


def checked_time(texts: Sequence[str]) -> int:
    text = " ".join(texts)
    if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) not in TIMES:
        raise PathvalError(f"TIME is whole seconds since 1970, below 2^32, not {quoted(text)}")
    return int(text)


def checked_tuning(tune: Tuning, scheme: Scheme) -> dict[str, list[str]]:
    """Each keyword in capitals, with its values as Click reads them. A list repeats a keyword."""
    if not isinstance(tune, Mapping):
        raise PathvalError(f"tune is a dictionary of keywords and values, not {quoted(tune)}")
    tuning = {}
    for name, given in tune.items():
        keyword = str(name).upper()
        _check_keyword(keyword, scheme)
        values = given if isinstance(given, list | tuple) else [given]
        tuning[keyword] = [_text_of(keyword, value) for value in values]
    return tuning


def _check_keyword(keyword: str, scheme: Scheme) -> None:
    if not is_of_pathinfo(keyword):
        raise PathvalError(f"{keyword} is an element's keyword, and a Line takes PathInfo's")
    if any(role["sets_up_keys_under"] == keyword for role in scheme["roles"]):
        raise PathvalError(f"a Line cannot take {keyword}: its nodes do not set up keys")


def _text_of(keyword: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str | int | float) or not WORDS.fullmatch(str(value)):
        raise PathvalError(
            f"{quoted(value)} is no value for {keyword}: use words of letters, digits, "
            "'_', '.' and '-'"
        )
    return str(value)
