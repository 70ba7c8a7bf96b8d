"""pathval keys"""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from pathval import authority, deployment, folders, terminal
from pathval.commands import options
from pathval.control import ControlSocket, NotRunning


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
    home, keys = _places(arguments.folder)
    # pathval-keygen locks the keys. This lock lasts until the nodes have loaded them too.
    with folders.locked(home) if home else nullcontext(), _telling_of_a_late_interrupt(keys):
        with terminal.working("making keys"):
            epoch = authority.rotate_keys(keys, upgrade=upgrading)
        reloaded = _reload_nodes(home) if home else []

    if arguments.json:
        terminal.show_json({"epoch": epoch, "reloaded": reloaded})
    else:
        terminal.say(f"wrote the keys of epoch {epoch} to {keys}")
        terminal.say(
            f"reloaded {', '.join(reloaded)}" if reloaded else "copy them to the nodes, and reload"
        )
        if upgrading:
            terminal.say(
                "they have the newest wire version; once all nodes have loaded them, rotate"
            )


def _places(folder: Path) -> tuple[Path | None, Path]:
    """The generated network's folder, if there is one, and the folder of its keys."""
    if deployment.is_in(folder) and not (folder / authority.SECRET_FILE).exists():
        return folder, folder / deployment.KEYS
    above = Path(os.path.realpath(folder)).parent
    if (above / deployment.NODES).is_dir():
        return above, folder
    return None, folder


@contextmanager
def _telling_of_a_late_interrupt(keys: Path) -> Iterator[None]:
    """Someone who rotated again would leave the nodes two epochs behind."""

    def version_of_secret() -> int | None:
        secret = keys / authority.SECRET_FILE
        return secret.stat().st_ino if secret.exists() else None

    before = version_of_secret()
    try:
        yield
    except KeyboardInterrupt:
        if version_of_secret() != before:
            terminal.warn(
                f"the next epoch's keys are in {keys} already; "
                "have every node reload them before you rotate again"
            )
        raise


def _reload_nodes(home: Path) -> list[str]:
    """Returns those that are running."""
    reloaded = []
    for socket in sorted((home / deployment.NODES).glob("*.sock")):
        with suppress(NotRunning), ControlSocket(socket) as click:
            click.write("net.reload")
            reloaded.append(socket.stem)
    return reloaded
