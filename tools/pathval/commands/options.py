"""Options that several commands take, and what they amount to."""

import argparse
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

from pathval.configuration.experiment import FAULTS, TAMPER_ACTIONS, Experiment, faults_by_node
from pathval.running import engines
from pathval.running.schemes import check_tunable
from pathval.support.errors import PathvalError
from pathval.topology.model import MTUS, ROUTINGS
from pathval.topology.network import Network, load_network

Commands: TypeAlias = "argparse._SubParsersAction[Any]"

# PathInfo's keywords that the topology and the key authority decide.
RESERVED_KEYWORDS = ("SCHEME", "PATH", "DUPLEX", "ADDRESS", "FILE", "SEED")


def add_command(
    commands: Commands,
    name: str,
    action: Callable[[Namespace], None],
    summary: str,
    *,
    example: str | None = None,
    json: bool = True,
) -> ArgumentParser:
    """The action's docstring becomes the command's description."""
    parser: ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=action.__doc__,
        epilog=f"example: pathval {example}" if example else None,
        allow_abbrev=False,
    )
    parser.set_defaults(action=action)
    if json:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    """A command that has commands of its own."""
    description = summary.capitalize() + "."
    parser = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
    group: Commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    return group


def number_in(allowed: range) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) not in allowed:
            raise ArgumentTypeError(f"give a whole number from {allowed[0]} to {allowed[-1]}")
        return int(text)

    return number


def add_topology(parser: ArgumentParser, name: str = "topology", remark: str = "") -> None:
    parser.add_argument(
        name, type=Path, metavar="TOPOLOGY", help=f"a TOML, GraphML, GML or JSON file{remark}"
    )
    group = parser.add_argument_group("paths")
    group.add_argument(
        "--from", dest="source", metavar="NODE", help="with --to, replaces the file's flows"
    )
    group.add_argument("--to", dest="destination", metavar="NODE", help="the other host")
    group.add_argument(
        "--routing",
        type=str.lower,
        choices=ROUTINGS,
        help="for flows that list no paths: one shortest path (the default), or all of equal cost",
    )


def add_scheme(parser: ArgumentParser, remark: str = "") -> None:
    group = parser.add_argument_group("scheme")
    group.add_argument(
        "--scheme", required=True, metavar="NAME", help=f"one of 'pathval schemes'{remark}"
    )
    group.add_argument(
        "--tune",
        type=_keyword,
        action="append",
        default=[],
        metavar="KEYWORD=VALUE",
        help="a keyword for PathInfo, as in GROUP=16; may be repeated. 'pathval schemes NAME' "
        "lists them",
    )
    group.add_argument(
        "--control",
        action="store_true",
        help="destinations send the scheme's confirmations or acknowledgements",
    )


def add_faults(parser: ArgumentParser, faults: Iterable[str] = FAULTS) -> None:
    group = parser.add_argument_group("misbehaviour", "Each may be repeated, for different nodes.")
    for fault in faults:
        group.add_argument(f"--{fault}", action="append", metavar="NODE", help=FAULTS[fault])
    group.add_argument(
        "--probability",
        type=_probability,
        metavar="P",
        help="the share of packets that are altered, dropped or replayed (default: 1)",
    )


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        type=str.lower,
        choices=engines.NAMES,
        help="what runs the nodes (default: the first of these that pathval was built for)",
    )


def add_mtu(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--mtu",
        type=number_in(MTUS),
        metavar="BYTES",
        help=f"the MTU of links that state none (default: the topology's, or {default})",
    )


def network_of(arguments: Namespace) -> Network:
    if (arguments.source is None) != (arguments.destination is None):
        raise PathvalError("give both --from and --to")
    ends = None
    if arguments.source is not None:
        ends = (arguments.source, arguments.destination)
    return load_network(arguments.topology, ends, arguments.routing)


def experiment_of(arguments: Namespace, network: Network, scheme: str) -> Experiment:
    # Not every command has every option for misbehaviour.
    nodes_by_fault = {fault: getattr(arguments, fault, None) or [] for fault in FAULTS}
    faults = faults_by_node(network, nodes_by_fault)
    probability = getattr(arguments, "probability", None)
    if probability is None:
        probability = 1
    elif TAMPER_ACTIONS.keys().isdisjoint(faults.values()):
        raise PathvalError("--probability goes with --alter, --drop or --replay")
    tuning = dict(arguments.tune)
    check_tunable(tuning)
    return Experiment(network, scheme, tuning, faults, probability, arguments.control)


def _keyword(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"([A-Za-z_]+)=(\w[\w.-]*)", text, re.ASCII)
    if not match:
        raise ArgumentTypeError("give a keyword and one word or number, as in GROUP=16")
    keyword, value = match[1].upper(), match[2]
    if keyword in RESERVED_KEYWORDS:
        raise ArgumentTypeError(f"{keyword} is not for tuning")
    return keyword, value


def _probability(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or float(text) > 1:
        raise ArgumentTypeError("give a number from 0 to 1")
    return float(text)
