"""The options that describe a study, and what they amount to."""

import random
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from copy import copy
from typing import NamedTuple

from pathval.commands import options
from pathval.commands.options import argument_type, number_in
from pathval.configuration.experiment import FAULTS, NO_SCHEME
from pathval.experiments.study import Point, Study
from pathval.experiments.traffic import MOST_PACKETS, RATE, Traffic
from pathval.experiments.trial import QUEUE, Trial
from pathval.running.mtu import narrowest_stated
from pathval.running.schemes import described_schemes, find_scheme, list_schemes
from pathval.running.simulation import COUNT, LENGTH
from pathval.support.errors import PathvalError, quoted
from pathval.support.sequences import distinct
from pathval.topology import quantities
from pathval.topology.flows import draw_flows, largest_demands
from pathval.topology.model import MTUS, Conditions, Flow, Topology
from pathval.topology.settings import setting_of

MOST_FLOWS = 100_000
MOST_SEEDS = MOST_VALUES = 1000

# How each option is read that --sweep can vary.
READERS: dict[str, Callable[[str], object]] = {
    "flows": number_in(range(1, MOST_FLOWS + 1)),
    "demands": number_in(range(1, MOST_FLOWS + 1)),
    "rate": argument_type(quantities.rate_of),
    "count": number_in(range(1, MOST_PACKETS + 1)),
    "duration": argument_type(quantities.duration_of),
    "length": number_in(range(quantities.LONGEST_PACKET - quantities.UDP_HEADERS + 1)),
    "sizes": argument_type(quantities.sizes_of),
    "delay": argument_type(quantities.delay_of),
    "bandwidth": argument_type(quantities.bandwidth_of),
    "queue": argument_type(quantities.queue_of),
    "loss": argument_type(quantities.probability_of),
    "reordering": argument_type(quantities.probability_of),
    "mtu": number_in(MTUS),
    "probability": argument_type(quantities.probability_of),
}
ALTERNATIVES = (("flows", "demands"), ("count", "duration"), ("length", "sizes"))


class Sweep(NamedTuple):
    name: str  # of an option, or of a keyword
    values: list[str]


def add_options(parser: ArgumentParser) -> None:
    """All but the topology's."""
    options.add_scheme(
        parser,
        f", or several with commas. '{NO_SCHEME}' is plain forwarding, 'all' is every scheme, and "
        "'symmetric' those without public keys",
    )
    options.add_faults(parser, FAULTS)
    options.add_engine(parser)

    def add(title: str, description: str, *rows: tuple[str, str, str]) -> None:
        group = parser.add_argument_group(title, description)
        for name, metavar, text in rows:
            group.add_argument(f"--{name}", type=READERS[name], metavar=metavar, help=text)

    add(
        "traffic",
        "A flow's own rate and sizes go before these.",
        ("flows", "N", "so many flows, between nodes drawn at random"),
        ("demands", "N", "the file's N largest demands, with rates in proportion"),
        ("rate", "N", f"packets a second in each flow, or their mean (default: {RATE})"),
        ("count", "N", f"packets in each flow (default: {COUNT})"),
        ("duration", "TIME", "instead: how long each flow sends, as in 2s"),
        ("length", "BYTES", f"UDP payload of each packet (default: {LENGTH}, or what fits)"),
        ("sizes", "MIX", "instead: 'imix', or sizes of IP packets, as in 100:7,1400:1"),
    )
    add(
        "links",
        "These are for the links that state none of their own.",
        ("delay", "TIME", "as in 5ms (default: what its distance takes, or else none)"),
        ("bandwidth", "RATE", "as in 1Gbps (default: no limit)"),
        ("queue", "N", f"packets that can wait (default: {QUEUE})"),
        ("loss", "P", "the share of packets that are lost"),
        ("reordering", "P", "the share of packets that take 5 ms longer"),
        ("mtu", "BYTES", "the longest packet (default: the topology's, or no limit)"),
    )
    _add_repetition(parser)


def _add_repetition(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("chance and repetition")
    group.add_argument(
        "--poisson", action="store_true", help="packets leave at random times, and not evenly"
    )
    group.add_argument(
        "--seed",
        type=number_in(range(2**32)),
        metavar="N",
        help="makes the run repeat exactly (default: a new one each time)",
    )
    group.add_argument(
        "--repeat",
        type=number_in(range(1, MOST_SEEDS + 1)),
        default=1,
        metavar="K",
        help="runs the same flows with K seeds, from N on",
    )
    group.add_argument(
        "--sweep",
        type=_sweep,
        action="append",
        metavar="NAME=VALUES",
        help="runs each value of an option or a keyword, as in loss=0,0.01 or GROUP=4,16",
    )


def _sweep(text: str) -> Sweep:
    name, _, listed = text.partition("=")
    values = distinct(value.strip() for value in listed.split(",") if value.strip())
    if not 1 <= len(values) <= MOST_VALUES:
        raise ArgumentTypeError(f"give a name and up to {MOST_VALUES} values, as in loss=0,0.01")
    name = name.strip()
    if name.lower() == "seed":
        raise ArgumentTypeError("for several seeds, use --repeat")
    if name.lower() in READERS:
        for value in values:
            READERS[name.lower()](value)
        return Sweep(name.lower(), values)
    for value in values:
        options.keyword_and_value(f"{name}={value}")
    return Sweep(name.upper(), values)


def study_of(arguments: Namespace, topology: Topology) -> Study:
    schemes = _schemes(arguments.scheme)
    first_seed = random.randrange(1_000_000) if arguments.seed is None else arguments.seed
    seeds = range(first_seed, first_seed + arguments.repeat)
    if not arguments.sweep:
        return Study(schemes, seeds, None, [_point(arguments, topology, first_seed)])
    sweep, *others = arguments.sweep
    if others:
        raise PathvalError("--sweep varies one parameter; run once for each value of the other")
    points = []
    for value in sweep.values:
        varied = _with_value(arguments, sweep.name, value)
        points.append(_point(varied, topology, first_seed, value))
    return Study(schemes, seeds, sweep.name, points)


def _schemes(text: str) -> list[str | None]:
    schemes: list[str | None] = []
    for name in text.lower().replace(",", " ").split():
        if name == NO_SCHEME:
            schemes.append(None)
        elif name == "all":
            schemes += list_schemes()
        elif name == "symmetric":
            usable = (scheme for scheme in described_schemes() if not scheme["unavailable"])
            schemes += [scheme["name"] for scheme in usable if not scheme["traits"]["public_key"]]
        else:
            schemes.append(find_scheme(name))
    if not schemes:
        raise PathvalError(f"{quoted(text)} names no scheme; see 'pathval schemes'")
    return distinct(schemes)


def _with_value(arguments: Namespace, name: str, value: str) -> Namespace:
    varied = copy(arguments)
    if name in READERS:
        setattr(varied, name, READERS[name](value))
    else:
        varied.tune = [*arguments.tune, setting_of(name, value)]
    return varied


def _point(arguments: Namespace, topology: Topology, seed: int, value: str | None = None) -> Point:
    for one, other in ALTERNATIVES:
        if getattr(arguments, one) is not None and getattr(arguments, other) is not None:
            raise PathvalError(f"give --{one} or --{other}, not both")
    for name in arguments.reorder or []:
        if re.fullmatch(r"0?\.\d+", name) and name not in topology.graph:
            raise PathvalError("--reorder names a router that misbehaves; links take --reordering")
    flows = _many_flows(arguments, topology, seed)
    network = options.network_in(topology, arguments, flows).without_backups()
    traffic = Traffic(
        rate=arguments.rate or RATE,
        count=arguments.count,
        duration=arguments.duration,
        length=arguments.length,
        sizes=arguments.sizes,
        poisson=arguments.poisson,
    )
    conditions = Conditions(
        delay=arguments.delay,
        bandwidth=arguments.bandwidth,
        queue=arguments.queue,
        loss=arguments.loss,
        reorder=arguments.reordering,
    )
    experiment = options.experiment_of(arguments, network, None, by_chance=FAULTS)
    trial = Trial(experiment, traffic, conditions, narrowest_stated(network, arguments.mtu))
    return Point(value, trial, options.keywords_of(arguments, topology))


def _many_flows(arguments: Namespace, topology: Topology, seed: int) -> list[Flow]:
    """Empty unless they are asked for."""
    if not arguments.flows and not arguments.demands:
        return []
    if arguments.source is not None or arguments.destination is not None:
        raise PathvalError("--from and --to name one flow; leave them out to get many")
    if arguments.flows:
        return draw_flows(topology, arguments.flows, seed)
    return largest_demands(topology, arguments.demands)
