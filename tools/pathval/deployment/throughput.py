"""Measures TCP through a five-node lab with iperf3, for plain forwarding and for each scheme."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys

from pathval.configuration.experiment import Experiment
from pathval.deployment.lab import Lab
from pathval.running.engines import Engine, real_engines
from pathval.running.schemes import find_scheme, list_schemes
from pathval.support import terminal
from pathval.support.errors import PathvalError, within
from pathval.topology.network import line

ROUTERS = 3
GRACE = 60  # seconds beyond a transfer's own


def engines_to_measure() -> list[Engine]:
    engines = real_engines()
    if not engines or not shutil.which("iperf3"):
        raise PathvalError("this needs iperf3, and Click or FastClick")
    return engines


def transfer(lab: Lab, client: str, server: str, address: str, seconds: int) -> float:
    """Mbit/s that one connection's receiver got."""
    serve = lab.command(server, ["iperf3", "--server", "--one-off", "--forceflush"])
    send = ["iperf3", "--client", address, "--time", str(seconds), "--omit", "1", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as serving:
        assert serving.stdout
        try:
            serving.stdout.readline()  # it is listening
            sent = subprocess.run(
                lab.command(client, send), capture_output=True, timeout=seconds + GRACE
            )
        finally:
            serving.kill()
    result = json.loads(sent.stdout)
    if "error" in result:
        raise PathvalError(f"iperf3: {result['error']}")
    return float(result["end"]["sum_received"]["bits_per_second"]) / 1e6


def measure(scheme: str | None, engine: Engine, seconds: int) -> float:
    """In a lab of its own."""
    lab = Lab(f"throughput{os.getpid()}")
    address = lab.up(Experiment(line(ROUTERS), scheme), engine).addresses["d"][0]
    try:
        with within(f"{scheme} on {engine.name}"):
            return transfer(lab, "s", "d", address, seconds)
    finally:
        lab.down()


def print_table(schemes: list[str], seconds: int, rounds: int) -> None:
    """In Markdown: the median of the rounds, which are interleaved."""
    engines = engines_to_measure()
    rates: dict[tuple[str | None, str], list[float]] = {}
    for number in range(1, rounds + 1):
        for scheme in (None, *schemes):
            for engine in engines:
                with terminal.working(f"round {number}: {scheme or 'plain'} on {engine.name}"):
                    rate = measure(scheme, engine, seconds)
                rates.setdefault((scheme, engine.name), []).append(rate)

    print(f"| Mbit/s | {' | '.join(engine.name for engine in engines)} |")
    print("|---" * (len(engines) + 1) + "|")
    for scheme in (None, *schemes):
        medians = (statistics.median(rates[scheme, engine.name]) for engine in engines)
        cells = [f"{rate:.0f}" if rate >= 10 else f"{rate:.1f}" for rate in medians]
        name = f"`{scheme}`" if scheme else "plain forwarding"
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemes", nargs="*", metavar="SCHEME", help="default: all")
    parser.add_argument("--seconds", type=int, default=3, help="of each transfer (default: 3)")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    arguments = parser.parse_args()
    try:
        schemes = [find_scheme(name) for name in arguments.schemes]
        if not schemes:
            schemes = list_schemes()
        print_table(schemes, arguments.seconds, max(arguments.rounds, 1))
    except PathvalError as error:
        sys.exit(f"pathval: {error}")


if __name__ == "__main__":
    main()
