"""The folder that `pathval generate` writes, and that a lab runs from."""

from pathlib import Path

from pathval import authority
from pathval.configs import element_name, render
from pathval.errors import naming
from pathval.experiment import Experiment
from pathval.folders import FINISHED, UNFINISHED
from pathval.mtu import Mtu
from pathval.simulation import COUNT, LENGTH

NETWORK, KEYS, NODES = "network.click", "keys", "nodes"


def is_in(folder: Path) -> bool:
    """Whether a network has been written to this folder, if only in part."""
    return any((folder / part).is_dir() for part in (KEYS, NODES, UNFINISHED, FINISHED))


def node_file(folder: Path, node: str, extension: str) -> Path:
    return folder / NODES / f"{node}.{extension}"


def write_nodes(experiment: Experiment, mtu: Mtu, folder: Path, *, dpdk: bool = False) -> None:
    """Each node's keys, configuration and start script."""
    if experiment.scheme:
        authority.issue_keys(
            experiment.network, experiment.scheme, folder / KEYS, experiment.tuning
        )
    (folder / NODES).mkdir()
    for name, node in experiment.network.nodes.items():
        for extension in ("click", "sh"):
            text = render(f"node.{extension}", experiment=experiment, node=node, mtu=mtu, dpdk=dpdk)
            _write(node_file(folder, name, extension), text)
        node_file(folder, name, "sh").chmod(0o755)


def write_network(experiment: Experiment, folder: Path) -> None:
    """network.click, which prints what each host sent and received."""
    ending = [
        f'print "{host.name}: sent $({element_name(host.name)}/source.count), '
        f'delivered $({element_name(host.name)}/destination.count)"'
        for host in experiment.network.hosts
    ]
    values = {"count": COUNT, "length": LENGTH, "files": None, "mtu": None, "ending": ending}
    _write(folder / NETWORK, render("network.click", experiment=experiment, **values))


def _write(file: Path, text: str) -> None:
    with naming(file):
        file.write_text(text)
