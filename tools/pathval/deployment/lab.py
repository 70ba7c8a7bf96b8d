"""A lab's life: up, commands inside it, counters, down."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NoReturn

from pathval.configuration.experiment import Experiment
from pathval.deployment import layout, namespaces, stats
from pathval.deployment.control import ControlSocket, NotRunning, answers
from pathval.deployment.layout import node_file
from pathval.deployment.machines import Machine, plan_machines
from pathval.deployment.mtus import Mtus, plan_mtus
from pathval.deployment.stats import MachineReport
from pathval.deployment.surroundings import Surroundings, plan_surroundings
from pathval.running import report
from pathval.running.counters import first_complaint
from pathval.running.engines import Engine
from pathval.running.mtu import ETHERNET, IPV6_MINIMUM, header_size
from pathval.running.report import Gauge
from pathval.support import outputs
from pathval.support.errors import PathvalError, quoted, unknown
from pathval.topology.model import Topology

HOME = Path("/run/pathval")
NAME = re.compile(r"\w[\w-]{0,31}", re.ASCII)
MOST_NODES = 256
MOST_OTHERS = 1024  # plain routers, boxes and machines on LANs
START_PATIENCE = 60  # seconds

# Starts a node again once it has been killed or told to stop, but not after an error.
SUPERVISOR = """while true; do
    sh "$0"
    case $? in
    0 | 129 | 1[3-8]?) sleep 0.2 ;; # from 129 on, these stand for signals
    *) exit ;;
    esac
done"""


@dataclass(frozen=True)
class Record:
    """What later commands need to know of a lab."""

    scheme: str | None
    engine: str
    link_mtu: int
    host_mtu: int
    addresses: dict[str, list[str]]  # of every node
    devices: dict[str, dict[str, str]]
    labels: dict[str, str]
    faults: dict[str, str]
    gauges: list[dict[str, str]]
    ids: dict[str, str] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)  # what each machine is that is no node
    other_addresses: dict[str, list[str]] = field(default_factory=dict)


class Lab:
    def __init__(self, name: str) -> None:
        if not NAME.fullmatch(name):
            raise PathvalError(
                f"{quoted(name)} cannot name a lab; use 1 to 32 ASCII letters, digits, '_' and '-'"
            )
        namespaces.require_privileges()
        self.name = name
        self.folder = HOME / name
        self._record_file = self.folder / "lab.json"

    def namespace(self, node: str) -> str:
        return f"pathval.{self.name}.{node}"

    def record(self) -> Record:
        try:
            return Record(**json.loads(self._record_file.read_text()))
        except FileNotFoundError:
            raise self._not_up() from None
        except TypeError:
            raise PathvalError(
                f"another release of pathval started the lab '{self.name}'; "
                "take it down, and bring it up again"
            ) from None

    def up(self, experiment: Experiment, engine: Engine, link_mtu: int | None = None) -> Record:
        """Without `link_mtu`, links have Ethernet's, or more if IPv6 needs it."""
        if engine.name == "miniclick":
            raise PathvalError(
                "a lab needs Click or FastClick, since miniclick has no devices; "
                "install one, and configure pathval --with-click=DIR"
            )
        if len(experiment.network.nodes) > MOST_NODES:
            raise PathvalError(f"a lab has {MOST_NODES} nodes at most; use 'pathval run'")
        header = header_size(experiment)
        network = experiment.network
        mtus = plan_mtus(network, link_mtu or max(ETHERNET, IPV6_MINIMUM + header), header)
        machines = plan_machines(experiment, mtus, dpdk=False)
        surroundings = plan_surroundings(network, machines)
        if len(surroundings.others) > MOST_OTHERS:
            raise PathvalError(f"a lab has {MOST_OTHERS} plain routers, boxes and LANs at most")
        record = _record_of(experiment, engine, mtus, machines, surroundings)

        self._claim()
        try:
            outputs.write_text(self._record_file, json.dumps(asdict(record)))
            layout.write_nodes(experiment, machines, self.folder)
            self._wire([*network.nodes, *surroundings.others], surroundings)
            self._start(list(network.nodes), engine)
        except BaseException:
            self.down()
            raise
        return record

    def down(self) -> None:
        if not self.folder.is_dir():
            raise self._not_up()
        with _uninterrupted():
            namespaces.remove(self._existing_namespaces())
            shutil.rmtree(self.folder)

    def command(self, node: str, command: Sequence[str]) -> list[str]:
        """The command line that runs `command` on a node, which may be given by its label."""
        record = self.record()
        topology = Topology(labels=record.labels, ids=record.ids)
        topology.graph.add_nodes_from([*record.addresses, *record.others])
        return namespaces.inside(self.namespace(topology.find(node)), *command)

    def execute(self, node: str, program: Sequence[str]) -> NoReturn:
        """Replaces this process with a program on a node."""
        command = self.command(node, program)
        # Python ignores SIGPIPE, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(command[0], command)

    def stats(self) -> list[MachineReport]:
        record = self.record()
        gauges = [Gauge(**fields) for fields in record.gauges]
        rows = []
        for node in record.addresses:
            own = [gauge for gauge in gauges if gauge.node == node]
            rows.append(self._read(node, record.scheme, own))
        return rows

    def _read(self, node: str, scheme: str | None, gauges: Sequence[Gauge]) -> MachineReport:
        try:
            with ControlSocket(node_file(self.folder, node, "sock")) as click:
                return stats.read(click, gauges, scheme)
        except (NotRunning, ConnectionError):
            return MachineReport(node)

    def _not_up(self) -> PathvalError:
        others = sorted(path.name for path in HOME.glob("*") if path != self.folder)
        if others:
            return unknown("lab", self.name, others)
        return PathvalError("no lab is up; start one with 'pathval lab up'")

    def _existing_namespaces(self) -> list[str]:
        return namespaces.starting_with(self.namespace(""))

    def _claim(self) -> None:
        HOME.mkdir(mode=0o700, exist_ok=True)
        try:
            self.folder.mkdir()
        except FileExistsError:
            raise PathvalError(
                f"the lab {self.name!r} is up already; take it down, or choose another --name"
            ) from None
        taken = self._existing_namespaces()
        if taken:
            self.folder.rmdir()
            raise PathvalError(f"the namespace {taken[0]} exists; choose another --name")

    def _wire(self, names: Sequence[str], surroundings: Surroundings) -> None:
        namespaces.ip(f"netns add {self.namespace(name)}" for name in names)
        namespaces.ip(
            f"link add name {one.device} netns {self.namespace(one.machine)} type veth "
            f"peer name {other.device} netns {self.namespace(other.machine)}"
            for one, other in surroundings.cables
        )
        for name, commands in surroundings.commands.items():
            namespaces.run_script(self.namespace(name), commands)

    def _start(self, nodes: Sequence[str], engine: Engine) -> None:
        supervisors = {}
        deadline = time.monotonic() + START_PATIENCE
        try:
            for node in nodes:
                supervisors[node] = self._launch(node, engine)
            for node, supervisor in supervisors.items():
                self._wait_for(node, supervisor, deadline)
        except BaseException:
            for supervisor in supervisors.values():  # some may not be in their namespaces yet
                supervisor.kill()
                supervisor.wait()
            raise

    def _wait_for(self, node: str, supervisor: subprocess.Popen[bytes], deadline: float) -> None:
        while not answers(node_file(self.folder, node, "sock")):
            has_ended = supervisor.poll() is not None
            if has_ended or time.monotonic() > deadline:
                log = node_file(self.folder, node, "log").read_text(errors="replace")
                raise PathvalError(f"{node} did not start: {first_complaint(log)}")
            time.sleep(0.01)

    def _launch(self, node: str, engine: Engine) -> subprocess.Popen[bytes]:
        script = f"ip link set lo up; {SUPERVISOR}"
        start_script = str(node_file(self.folder, node, "sh"))
        with node_file(self.folder, node, "log").open("ab") as log:
            return subprocess.Popen(
                namespaces.inside(self.namespace(node), "sh", "-c", script, start_script),
                env=engine.environment({"CLICK": str(engine.program)}),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def _record_of(
    experiment: Experiment,
    engine: Engine,
    mtus: Mtus,
    machines: Sequence[Machine],
    surroundings: Surroundings,
) -> Record:
    nodes = experiment.network.nodes
    topology = experiment.network.topology
    gauges = report.gauges(experiment)
    for machine in machines:
        gauges += stats.gauges_of(machine)
    return Record(
        scheme=experiment.scheme,
        engine=engine.name,
        link_mtu=mtus.link,
        host_mtu=mtus.host,
        addresses={
            machine.node.name: [str(address.ip) for address in machine.addresses]
            for machine in machines
        },
        devices={name: dict(node.devices) for name, node in nodes.items()},
        labels={name: topology.labels.get(name, name) for name in nodes},
        faults=dict(experiment.faults),
        gauges=[asdict(gauge) for gauge in gauges],
        ids={identity: name for identity, name in topology.ids.items() if name in nodes},
        others=surroundings.others,
        other_addresses=surroundings.addresses,
    )


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A second Ctrl-C does not stop the cleaning up."""
    endings = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    handlers = {ending: signal.signal(ending, signal.SIG_IGN) for ending in endings}
    try:
        yield
    finally:
        for ending, handler in handlers.items():
            signal.signal(ending, handler)
