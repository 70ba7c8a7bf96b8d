"""The folder that `pathval generate` writes, and that a lab runs from."""

from pathlib import Path

from pathval import authority
from pathval.configs import element_name, render
from pathval.experiment import Experiment
from pathval.mtu import Mtu
from pathval.simulation import COUNT, LENGTH

NETWORK, KEYS, NODES = "network.click", "keys", "nodes"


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
            node_file(folder, name, extension).write_text(text)
        node_file(folder, name, "sh").chmod(0o755)


def write_network(experiment: Experiment, folder: Path) -> None:
    """network.click, which prints what each host sent and received."""
    ending = [
        f'print "{host.name}: sent $({element_name(host.name)}/source.count), '
        f'delivered $({element_name(host.name)}/destination.count)"'
        for host in experiment.network.hosts
    ]
    values = {"count": COUNT, "length": LENGTH, "captures": None, "ending": ending}
    (folder / NETWORK).write_text(render("network.click", experiment=experiment, **values))
