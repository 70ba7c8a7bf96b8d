"""pathval schemes"""

from argparse import Namespace

from pathval import authority, terminal
from pathval.commands import options


def register(commands: options.Commands) -> None:
    options.add_command(commands, "schemes", schemes, "list the schemes")


def schemes(arguments: Namespace) -> None:
    """Lists the schemes that this build has."""
    names = authority.list_schemes()
    if arguments.json:
        terminal.show_json({"schemes": names})
    else:
        terminal.say("\n".join(names))
