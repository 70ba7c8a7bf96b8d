"""Failures that the user can mend, and the words for them."""

import difflib
from collections.abc import Collection

MOST_LISTED = 12
LONGEST_QUOTE = 70


class PathvalError(Exception):
    """The command cannot go on. The message is one line that names the cause."""


def quoted(value: object) -> str:
    """A user's value, made fit for one line of a terminal."""
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."


def unknown(kind: str, name: str, known: Collection[str]) -> PathvalError:
    """Says that there is no such thing, and what may have been meant."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.7):
        hint = f"did you mean {by_folded[close[0]]!r}?"
    else:
        more = ", ..." if len(known) > MOST_LISTED else ""
        hint = f"choose from {', '.join(list(known)[:MOST_LISTED])}{more}"
    return PathvalError(f"unknown {kind} {quoted(name)}; {hint}")
