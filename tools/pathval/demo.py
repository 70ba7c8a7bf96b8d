"""Sends traffic over a path, honestly and then not, and shows what each scheme rejects."""

import subprocess
import sys

from rich import box
from rich.console import Console
from rich.table import Table

from pathval.counters import EngineError, Readings, run
from pathval.engines import Engine, build_dir, find_engines

PACKETS = 400

# What lies between the source and the destination.
SCENARIOS = {
    "honest": "r1 -> r2 -> r3",
    "r2 skipped": "r1 -> r3",
    "r1 and r2 swapped": "r2 -> r1 -> r3",
    "payload altered after r1": "r1 -> PathTamper(payload) -> r2 -> r3",
    "replayed after r1": "r1 -> PathTamper(replay) -> r2 -> r3",
}


def list_schemes() -> list[str]:
    command = [str(build_dir() / "bin" / "pathval-keygen"), "--list-schemes"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def play(engine: Engine, scheme: str, route: str) -> Readings:
    routers = [node for node in ("r1", "r2", "r3") if node in route.split()]
    graph = f"""
        net :: PathInfo(SCHEME {scheme}, PATH s r1 r2 r3 d);
        {" ".join(f"{node} :: PathRouter({node});" for node in routers)}
        InfiniteSource(LENGTH 1000, LIMIT {PACKETS}, BURST 32, STOP true)
          -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
          -> s :: PathSource(s) -> {route} -> d :: PathDestination(d) -> Discard;"""
    return run(engine, graph, ["s", *routers, "d"])


def main() -> None:
    engine = next(iter(find_engines().values()))
    table = Table(title=f"s -> r1 -> r2 -> r3 -> d, on {engine.name}", box=box.SIMPLE_HEAD)
    table.add_column("scheme", no_wrap=True)
    table.add_column("traffic", no_wrap=True)
    table.add_column("sent", justify="right")
    table.add_column("delivered", justify="right")
    table.add_column("rejected", no_wrap=True)
    for scheme in list_schemes():
        for number, (scenario, route) in enumerate(SCENARIOS.items()):
            try:
                readings = play(engine, scheme, route)
            except EngineError as error:
                sys.exit(f"{scheme}, {scenario}: {error}")
            rejected = [f"{n} by {node}: {why}" for (node, why), n in readings.rejections().items()]
            sent, delivered = str(readings["s.count"]), str(readings["d.count"])
            name = "" if number else scheme
            table.add_row(name, scenario, sent, delivered, "\n".join(rejected) or "none")
        table.add_section()
    Console(width=max(Console().width, 100)).print(table)


if __name__ == "__main__":
    main()
