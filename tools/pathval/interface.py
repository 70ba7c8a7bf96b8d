"""Experiments from Python: docs/python.md."""

import argparse
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import networkx as nx

import pathval.topology
from pathval.commands import options, study_options
from pathval.experiments.records import Row, rows_of
from pathval.experiments.study import carry_out
from pathval.running.engines import choose_simulator
from pathval.support.errors import PathvalError
from pathval.topology.model import Topology
from pathval.topology.networkx_graphs import from_networkx

Source: TypeAlias = "Topology | nx.Graph[Any] | os.PathLike[str] | str"

# Python has no argument `from`, so these two go by the names that the rows give them.
OPTION_NAMES = {"source": "from", "destination": "to"}
# The options that take one value with commas. Any other is repeated for each item of a list.
JOINED_OPTIONS = ("scheme", "sizes")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PathvalError(message)


def load(source: Source) -> Topology:
    """Reads a topology file, or takes a networkx graph. Its `graph` has the nodes' names."""
    if isinstance(source, Topology):
        return source
    if isinstance(source, nx.Graph):
        return from_networkx(source)
    return pathval.topology.load(Path(source))


def run(topology: Source, *, by_flow: bool = False, **settings: object) -> list[Row]:
    """Carries out `pathval run`, whose options are the `settings`, and returns the rows of its CSV.

    Raises PathvalError if a setting is wrong, or if a scheme cannot run.
    """
    parser = _Parser(add_help=False, allow_abbrev=False)
    options.add_paths(parser)
    study_options.add_options(parser)
    arguments = parser.parse_args(list(_command_line(settings)))

    study = study_options.study_of(arguments, load(topology))
    results = carry_out(study, choose_simulator(arguments.engine))
    if results.refusals:
        raise PathvalError("; ".join(results.refusals))
    return rows_of(results, by_flow=by_flow)


def _command_line(settings: Mapping[str, object]) -> Iterator[str]:
    for name, value in settings.items():
        option = "--" + OPTION_NAMES.get(name, name)
        if value is None or value is False:
            continue
        if value is True:
            yield option
        elif isinstance(value, Mapping) and name != "sizes":
            yield from (f"{option}={key}={_joined(item)}" for key, item in value.items())
        elif isinstance(value, list) and name not in JOINED_OPTIONS:
            yield from (f"{option}={item}" for item in value)
        elif name in JOINED_OPTIONS:
            yield f"{option}={_joined(value)}"
        else:
            yield f"{option}={value}"


def _joined(value: object) -> str:
    if isinstance(value, Mapping):  # sizes, with their weights
        return ",".join(f"{size}:{weight}" for size, weight in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(str(item) for item in value)
    return str(value)
