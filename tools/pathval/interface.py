"""Experiments from Python: docs/python.md."""

import argparse
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import networkx as nx

import pathval.topology
from pathval.commands import options, study_options
from pathval.configuration.experiment import FAULTS
from pathval.experiments.records import Row, rows_of
from pathval.experiments.study import carry_out
from pathval.running.engines import choose_simulator
from pathval.support.errors import PathvalError, quoted
from pathval.topology.json_format import parse_json
from pathval.topology.model import Topology
from pathval.topology.networkx_graphs import from_networkx

Source: TypeAlias = "Topology | nx.Graph[Any] | dict[str, Any] | os.PathLike[str] | str"

# Python has no argument `from`, so these two go by the names that the rows give them.
OPTION_NAMES = {"source": "from", "destination": "to"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PathvalError(message)


def load(source: Source) -> Topology:
    """Reads a topology file, or takes a networkx graph, or one as node-link data."""
    if isinstance(source, Topology):
        return source
    if isinstance(source, nx.Graph):
        return from_networkx(source)
    if isinstance(source, dict):
        return parse_json(json.dumps(source, default=str))
    if not isinstance(source, str | os.PathLike):
        raise PathvalError(f"a topology is a file's name or a networkx graph, not {quoted(source)}")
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
        if value is True:
            yield option
        elif value is not None and value is not False:
            yield from (f"{option}={text}" for text in _texts_for(name, value))


def _texts_for(name: str, value: object) -> list[str]:
    """One for each time that the option is given."""
    if name in ("scheme", "sizes"):
        return [_words(value)]
    if name == "tune" and isinstance(value, Mapping):
        return [f"{keyword}={item}" for keyword, item in value.items()]
    if name == "sweep" and isinstance(value, Mapping):
        return [f"{key}={','.join(map(_words, _items(items)))}" for key, items in value.items()]
    if name in FAULTS and isinstance(value, list | set):  # a tuple may be one node of a grid
        return [str(node) for node in value]
    if isinstance(value, list | set | range):
        raise PathvalError(f"{name} takes one value; for several, use sweep, or repeat for seeds")
    return [str(value)]


def _items(value: object) -> list[object]:
    """One item may stand without brackets."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _words(value: object) -> str:
    if isinstance(value, Mapping):  # sizes, with their weights
        return " ".join(f"{size}:{weight}" for size, weight in value.items())
    return " ".join(str(item) for item in _items(value))
