"""Options that several commands take, and what they amount to."""

import argparse
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pathval.configuration.experiment import (
    FAULTS,
    STANDING_FAULTS,
    TAMPER_ACTIONS,
    Experiment,
    faults_by_node,
)
from pathval.running import engines
from pathval.running.tuning import tuned
from pathval.support.errors import PathvalError, listed, quoted
from pathval.topology import load
from pathval.topology.choices import NoFlows, PathChoices, plan_as_chosen
from pathval.topology.model import METRICS, MTUS, ROUTINGS, Flow, Topology
from pathval.topology.network import Network
from pathval.topology.quantities import probability_of
from pathval.topology.settings import setting_of

Commands: TypeAlias = "argparse._SubParsersAction[Any]"

T = TypeVar("T")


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


def argument_type(read: Callable[[str], T]) -> Callable[[str], T]:
    """Has argparse report what `read` complains of."""

    def value(text: str) -> T:
        try:
            return read(text)
        except PathvalError as error:
            raise ArgumentTypeError(str(error)) from None

    return value


def add_topology(parser: ArgumentParser, name: str = "topology", remark: str = "") -> None:
    parser.add_argument(
        name, type=Path, metavar="TOPOLOGY", help=f"a TOML, GraphML, GML or JSON file{remark}"
    )
    add_paths(parser)


def add_paths(parser: ArgumentParser) -> None:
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
    group.add_argument(
        "--metric",
        type=str.lower,
        choices=METRICS,
        help="what a shortest path has least of (default: weight; but hops for --from and --to in "
        "another program's graph)",
    )


def add_scheme(parser: ArgumentParser, remark: str = "") -> None:
    group = parser.add_argument_group("scheme")
    group.add_argument(
        "--scheme", required=True, metavar="NAME", help=f"one of 'pathval schemes'{remark}"
    )
    add_tune(group)
    group.add_argument(
        "--control",
        action="store_true",
        help="destinations send the scheme's confirmations or acknowledgements",
    )


def add_tune(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--tune",
        type=keyword_and_value,
        action="append",
        default=[],
        metavar="KEYWORD=VALUE",
        help="a keyword of any element, as in GROUP=16; may be repeated. 'pathval schemes NAME' "
        "lists them",
    )


def add_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="what 'pathval generate' wrote, or a lab's folder"
    )


def add_files_only(parser: ArgumentParser, job: str) -> None:
    parser.add_argument("--files-only", action="store_true", help=f"{job}; contact no machine")


def add_faults(parser: ArgumentParser, faults: Iterable[str] = STANDING_FAULTS) -> None:
    group = parser.add_argument_group("misbehaviour", "Each may be repeated, for different nodes.")
    for fault in faults:
        group.add_argument(f"--{fault}", action="append", metavar="NODE", help=FAULTS[fault])
    group.add_argument(
        "--probability",
        type=argument_type(probability_of),
        metavar="P",
        help="the share of packets that it hits (default: 1)",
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
    return network_in(load(arguments.topology), arguments)


def network_in(topology: Topology, arguments: Namespace, flows: Sequence[Flow] = ()) -> Network:
    """The `flows`, or the one that --from and --to name, replace the topology's."""
    try:
        return plan_as_chosen(topology, choices_of(arguments), flows)
    except NoFlows:
        name = getattr(arguments, "topology", "the topology")
        raise NoFlows(name, ", or --flows" if "flows" in arguments else "") from None


def choices_of(arguments: Namespace) -> PathChoices:
    return PathChoices(arguments.source, arguments.destination, arguments.routing, arguments.metric)


def keywords_of(arguments: Namespace, topology: Topology) -> dict[str, str]:
    return {**topology.settings, **dict(arguments.tune)}


def experiment_of(
    arguments: Namespace,
    network: Network,
    scheme: str | None,
    *,
    by_chance: Collection[str] = TAMPER_ACTIONS,
) -> Experiment:
    """`by_chance` has the faults to which this command can give a probability."""
    # Not every command has every option for misbehaviour.
    nodes_by_fault = {fault: getattr(arguments, fault, None) or [] for fault in FAULTS}
    faults = faults_by_node(network, nodes_by_fault)
    probability = getattr(arguments, "probability", None)
    if probability is None:
        probability = 1
    elif not any(fault in by_chance for fault in faults.values()):
        names = [f"--{fault}" for fault in by_chance]
        raise PathvalError(f"--probability goes with one of {listed(names)}")
    experiment = Experiment(network, scheme, {}, faults, probability, arguments.control)
    return tuned(experiment, keywords_of(arguments, network.topology))


@argument_type
def keyword_and_value(text: str) -> tuple[str, str]:
    if "=" not in text:
        raise PathvalError(f"give KEYWORD=VALUE, as in GROUP=16, not {quoted(text)}")
    name, _, value = text.partition("=")
    return setting_of(name, value)
