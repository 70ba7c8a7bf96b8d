"""The folder that `pathval generate` writes, and that a lab runs from."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pathval.configuration.experiment import Experiment
from pathval.configuration.rendering import element_name, render
from pathval.deployment.machines import Machine, plan_machines
from pathval.deployment.mtus import Mtus, plan_mtus
from pathval.running import authority
from pathval.running.mtu import ETHERNET, header_size
from pathval.running.simulation import COUNT, LENGTH
from pathval.support.errors import naming
from pathval.support.folders import FINISHED, UNFINISHED, filling
from pathval.support.terminal import working

NETWORK, KEYS, NODES = "network.click", "keys", "nodes"


def is_in(folder: Path) -> bool:
    """Whether a network has been written to this folder, if only in part."""
    return any((folder / part).is_dir() for part in (KEYS, NODES, UNFINISHED, FINISHED))


def node_file(folder: Path, node: str, extension: str) -> Path:
    return folder / NODES / f"{node}.{extension}"


def generate(experiment: Experiment, folder: Path, *, link_mtu: int | None, dpdk: bool) -> Mtus:
    """Fills a new folder. Without `link_mtu`, links have the topology's MTU, or Ethernet's."""
    network = experiment.network
    default_mtu = link_mtu or network.topology.mtu or ETHERNET
    mtus = plan_mtus(network, default_mtu, header_size(experiment))
    machines = plan_machines(experiment, mtus, dpdk=dpdk)
    with filling(folder) as draft, working(f"writing {len(network.nodes)} nodes and their keys"):
        _write_network(replace(experiment, network=network.without_backups()), draft)
        write_nodes(experiment, machines, draft)
    return mtus


def write_nodes(experiment: Experiment, machines: Iterable[Machine], folder: Path) -> None:
    """Each node's keys, configuration and start script."""
    if experiment.scheme:
        authority.issue_keys(
            experiment.network, experiment.scheme, folder / KEYS, experiment.tuning
        )
    (folder / NODES).mkdir()
    for machine in machines:
        node = machine.node
        for extension in ("click", "sh"):
            text = render(f"node.{extension}", experiment=experiment, node=node, machine=machine)
            _write(node_file(folder, node.name, extension), text)
        node_file(folder, node.name, "sh").chmod(0o755)


def _write_network(experiment: Experiment, folder: Path) -> None:
    """network.click, which prints what each host sent and received."""
    ending = []
    for host in experiment.network.hosts:
        compound = element_name(host.name)
        counts = f"sent $({compound}/source.count), delivered $({compound}/destination.count)"
        ending.append(f'print "{host.name}: {counts}"')
    text = render(
        "network.click",
        experiment=experiment,
        count=COUNT,
        length=LENGTH,
        files=None,
        ending=ending,
    )
    _write(folder / NETWORK, text)


def _write(file: Path, text: str) -> None:
    with naming(file):
        file.write_text(text)
