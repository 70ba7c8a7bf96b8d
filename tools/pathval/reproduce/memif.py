"""The rate of one router process on DPDK, which has a memif link to a generator on another core.

Packets come and go by that one link: with two, DPDK 22.11 often fails to connect without copies.
A source is slower than a router, so the generator protects its packets beforehand, and then sends
the same ones round and round.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import CompletedProcess, Popen

from pathval.configuration.dpdk import ETHERNET_HEADER, USUAL_MTU, DpdkPorts
from pathval.configuration.rendering import render
from pathval.deployment import control
from pathval.deployment.control import ControlSocket
from pathval.reproduce import meter
from pathval.reproduce.line import Line
from pathval.reproduce.meter import FORWARDING, MeasurementError
from pathval.running import counters, virtual_ports
from pathval.running.counters import Readings
from pathval.running.engines import Engine
from pathval.support import processes

PACKETS = 512  # that the generator repeats; this must be whole groups
JUMBO_MTU = 9000
LARGEST_USUAL_PAYLOAD = 1000  # larger ones get jumbo frames, so that any header fits
BUFFERS = 8191
MEGABYTES = 256
CONTROL = "router.sock"
PATIENCE = 20  # seconds, for each step
ROUTER, GENERATOR = "02:00:00:00:00:01", "02:00:00:00:00:02"  # their Ethernet addresses


@dataclass(frozen=True)
class Rate:
    """What came back from the router in a second."""

    packets: float
    frame_bits: float
    router_was_busy: bool  # whether packets were waiting for it, when the time was up


@dataclass(frozen=True)
class Setup:
    """The router is the first of `line`. If `plain`, only the line's traffic is used."""

    line: Line
    plain: bool = False

    @property
    def ports(self) -> DpdkPorts:
        if max(self.line.payloads) > LARGEST_USUAL_PAYLOAD:
            return DpdkPorts(JUMBO_MTU)
        return DpdkPorts(USUAL_MTU)

    @property
    def info(self) -> str:
        """The PathInfo of both processes, whose keys must agree."""
        keywords = filter(None, [self.line.tuning, "SEED 1"])
        return replace(self.line, tuning=", ".join(keywords)).info()


def router_rate(engine: Engine, setup: Setup, seconds: float) -> Rate:
    """Fails unless the router accepts every packet, and the rest of the path accepts its work."""
    router_core, generator_core = sorted(os.sched_getaffinity(0))[:2]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pathval-")))

        arguments = _router_arguments(setup, router_core)
        router = stack.enter_context(_started("router", engine, arguments, folder))
        router.wait_until(lambda: control.answers(folder / CONTROL))
        handlers = stack.enter_context(ControlSocket(folder / CONTROL))

        arguments = _generator_arguments(setup, generator_core, seconds)
        with _confined_to(generator_core):
            generator = stack.enter_context(_started("generator", engine, arguments, folder))
        generator.wait_until(lambda: handlers.read("link/receive.carrier") == "1")
        readings = generator.finish(engine)

        rejected = int(handlers.read("rejected.count"))
        unsent = int(handlers.read("link/transmit.dropped"))

    meter.require("packets that the router rejected", rejected, 0)
    meter.require("packets that the router could not send", unsent, 0)
    delivered = min(readings["d.count"], PACKETS)  # a plain destination also counts the repeats
    meter.require("packets that reached the destination", delivered, PACKETS)
    packets, size, elapsed = map(float, readings.values["timed"].split())
    if packets == 0:
        raise MeasurementError("no packet came back from the router while it was timed")
    waiting = readings["offered.count"] - readings["transmit.count"]
    return Rate(packets / elapsed, 8 * size / elapsed, router_was_busy=waiting > 0)


# The two processes


@dataclass(frozen=True)
class _Click:
    name: str
    process: Popen[str]
    log: Path

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not is_ready():
            if self.process.poll() is not None:
                raise self._failure()
            if time.monotonic() > deadline:
                raise MeasurementError(f"the {self.name} was not ready in {PATIENCE} seconds")
            time.sleep(0.01)

    def finish(self, engine: Engine) -> Readings:
        """Ends its standard input, and waits for its readings."""
        output, _ = self.process.communicate(timeout=3 * PATIENCE)
        if self.process.returncode != 0:
            raise self._failure()
        return counters.readings_of(engine, CompletedProcess(self.name, 0, output, ""))

    def _failure(self) -> MeasurementError:
        log = self.log.read_text(errors="replace").replace("Initializing DPDK", "")
        return MeasurementError(f"the {self.name} failed: {counters.first_complaint(log)}")


@contextmanager
def _started(name: str, engine: Engine, arguments: Sequence[str], folder: Path) -> Iterator[_Click]:
    log = folder / f"{name}.log"
    command = [str(engine.program), *arguments]
    environment = engine.environment(virtual_ports.environment(folder))
    with processes.running(command, log, cwd=folder, env=environment) as process:
        yield _Click(name, process, log)


@contextmanager
def _confined_to(core: int) -> Iterator[None]:
    """For a program that we start, whose DPDK would connect the link from the router's core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _dpdk_arguments(setup: Setup, core: int, role: str, options: str = "") -> list[str]:
    device = virtual_ports.memif(0, "link.memif", role, setup.ports.room) + options
    return virtual_ports.arguments([device], [[core]], MEGABYTES)


# The router


def _router_arguments(setup: Setup, core: int) -> list[str]:
    """It has the link of a generated node."""
    configuration = f"""require(package "pathval");
        {render("dpdk_link.click", dpdk=setup.ports)}
        link :: Link(0, {ROUTER}, {GENERATOR});
        rejected :: Counter -> Discard;
        {_router_step(setup)}
        ControlSocket(UNIX, {CONTROL});
        DriverManager(wait {4 * PATIENCE}s, stop);"""
    dpdk = _dpdk_arguments(setup, core, "server")
    return [*dpdk, f"BUFFERS={BUFFERS}", "PORT_MTU=0", "-e", configuration]


def _router_step(setup: Setup) -> str:
    if setup.plain:
        return f"link -> {FORWARDING} -> link; Idle -> rejected;"
    node, following = [*setup.line.routers, "d"][:2]
    return f"""{setup.info}
        link -> {setup.line.router(node)} -> next :: PathForward({node}, TO {following}) -> link;
        {node}[1] -> rejected;
        next[1] -> rejected;"""


# The generator


def _generator_arguments(setup: Setup, core: int, seconds: float) -> list[str]:
    configuration = f"""require(package "pathval");
        {_generator_graph(setup)}
        DriverManager({", ".join(_generator_steps(setup, seconds))});"""
    # The router does all the copying, so that it is the one that limits the rate.
    dpdk = _dpdk_arguments(setup, core, "client", ",zero-copy=yes")
    return [*dpdk, "-e", configuration]


def _generator_graph(setup: Setup) -> str:
    traffic = meter.traffic(setup.line.payloads, PACKETS)
    if setup.plain:
        info = ""
        rest_of_path = ["CheckIPHeader", "d :: Counter"]
    else:
        info = setup.info
        source, _timed_router, *rest_of_path = setup.line.nodes().values()
        traffic += f" -> {source}"
    return f"""{info}
        DPDKInfo({BUFFERS}, MBUF_SIZE {setup.ports.buffer_size});
        {traffic} -> EtherEncap(0x0800, {GENERATOR}, {ROUTER})
          -> CheckLength({setup.ports.longest_frame}) -> EnsureDPDKBuffer -> Queue({2 * PACKETS})
          -> repeat :: ReplayUnqueue(ACTIVE false, QUICK_CLONE true, BURST 32, USE_SIGNAL false)
          -> offered :: Counter -> transmit :: ToDPDKDevice(0, BLOCKING true);
        receive :: FromDPDKDevice(0, CLEAR true, BURST 64) -> back :: Switch(0);
        back[0] -> Counter(COUNT_CALL {PACKETS} back.switch 1)
          -> Strip({ETHERNET_HEADER}) -> {" -> ".join(rest_of_path)} -> Discard;
        back[1] -> timed :: Counter -> Discard;"""


def _generator_steps(setup: Setup, seconds: float) -> list[str]:
    """What first comes back goes down the rest of the path. Later packets are counted and timed."""
    # It sleeps until its input ends, since polling would starve the threads that connect the link.
    steps = ["set nothing $(cat -)", "pause"]
    if not setup.plain:
        steps.append("write net.flush")
    return [
        *steps,
        *_wait_for("connecting", "receive.carrier", 1),
        "write repeat.active true",
        *_wait_for("checking", "back.switch", 1),
        "wait 20ms",
        "write timed.reset",
        "set start $(now)",
        f"wait {seconds:f}s",
        *meter.note("timed", "$(timed.count) $(timed.byte_count) $(sub $(now) $start)"),
        *counters.print_handlers(["d.count", "offered.count", "transmit.count"]),
        "stop",
    ]


def _wait_for(label: str, handler: str, least: int) -> list[str]:
    """DriverManager instructions that wait until a handler is at `least`, but not for ever."""
    return [
        f"set deadline $(add $(now) {PATIENCE})",
        f"label {label}",
        "wait 5ms",
        f"goto {label} $(and $(lt $({handler}) {least}) $(lt $(now) $deadline))",
    ]
