"""The `pathval` command."""

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from pathval import __version__, terminal
from pathval.commands import generate, keys, lab, replay, reproduce, run, schemes
from pathval.errors import PathvalError

# Each has a function `register`, which adds its parser with commands.options.add_command.
COMMANDS = (run, generate, replay, lab, keys, reproduce, schemes)

FAILURE, USAGE, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(USAGE, f"{self.prog}: {_one_line(message)} (see --help)\n")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        terminal.say(end="")  # argparse does not check that its help was written
        super().exit(status, message)


def build_parser() -> Parser:
    parser = Parser(
        prog="pathval",
        description="Runs path validation schemes on a topology, a capture or live traffic.",
        epilog="'pathval COMMAND --help' tells more.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"pathval {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if sys.stderr is None:  # it is closed; print() would send the messages to the results
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        return _fail("standard output is closed; send it to /dev/null instead")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may be in any encoding
    for ending in (signal.SIGTERM, signal.SIGHUP):  # these clean up as Ctrl-C does
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    try:
        arguments = build_parser().parse_args(argv)
        arguments.action(arguments)
    except PathvalError as error:
        return _fail(str(error))
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    return 0


def _fail(cause: str, status: int = FAILURE) -> int:
    print(f"pathval: {_one_line(cause)}", file=sys.stderr)
    return status


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
