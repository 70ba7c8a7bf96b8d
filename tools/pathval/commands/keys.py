"""pathval keys"""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from pathval import authority, deployment, terminal
from pathval.commands import options
from pathval.control import ControlSocket, NotRunning
from pathval.errors import PathvalError


def register(commands: options.Commands) -> None:
    group = options.add_group(commands, "keys", "manage the keys of a generated network")
    for name, action, summary in (
        ("rotate", rotate, "write the next epoch's keys"),
        ("upgrade", upgrade, "rotate, and move to the newest wire version"),
    ):
        parser = options.add_command(group, name, action, summary, example=f"keys {name} net")
        parser.add_argument(
            "folder",
            type=Path,
            metavar="DIR",
            help="what 'pathval generate' wrote, or a lab's folder",
        )


def rotate(arguments: Namespace) -> None:
    """Replaces every key file with the next epoch's. Nodes that are running from DIR reload
    theirs at once; others must get their files and reload before you rotate again."""
    _next_epoch(arguments, upgrading=False)


def upgrade(arguments: Namespace) -> None:
    """A rotation whose new epoch has the newest wire version. Install this release on every node
    first; then no packet is lost. The next rotation retires the old version."""
    _next_epoch(arguments, upgrading=True)


def _next_epoch(arguments: Namespace, *, upgrading: bool) -> None:
    folder: Path = arguments.folder
    keys = folder if (folder / authority.SECRET_FILE).exists() else folder / deployment.KEYS
    if not (keys / authority.SECRET_FILE).exists():
        raise PathvalError(f"there is no {authority.SECRET_FILE} in {folder} or {keys}")
    with terminal.working("making keys"):
        epoch = authority.rotate_keys(keys, upgrade=upgrading)
    reloaded = []
    for socket in sorted((keys.resolve().parent / deployment.NODES).glob("*.sock")):
        with suppress(NotRunning), ControlSocket(socket) as click:
            click.write("net.reload")
            reloaded.append(socket.stem)

    if arguments.json:
        terminal.show_json({"epoch": epoch, "reloaded": reloaded})
    else:
        print(f"wrote the keys of epoch {epoch} to {keys}")
        print(
            f"reloaded {', '.join(reloaded)}" if reloaded else "copy them to the nodes, and reload"
        )
        if upgrading:
            print("they have the newest wire version; once all nodes have loaded them, rotate")
