"""Labs for tests, each under a name of its own."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from command import LINE, PROGRAM, needs, result
from pathval.deployment import namespaces

NAME = f"test{os.getpid()}"
FOLDER = Path("/run/pathval") / NAME


def _can_make_namespaces():
    probe = ["unshare", "--net", "true"]
    return (
        Path("/dev/net/tun").exists() and not subprocess.run(probe, capture_output=True).returncode
    )


NEEDS = [
    needs("ip", "nft", "ping", "curl"),
    pytest.mark.skipif(
        os.geteuid() != 0 or not _can_make_namespaces(),
        reason="a lab needs root, network namespaces and /dev/net/tun",
    ),
]


def lab_command(verb, *arguments):
    return [PROGRAM, "lab", verb, "--name", NAME, *arguments]


def ask(verb):
    return result("lab", verb, "--name", NAME)


@contextmanager
def lab(engine, scheme, *options, topology=LINE):
    start = lab_command("up", topology, "--scheme", scheme, "--engine", engine, *options, "--json")
    description = subprocess.run(start, stdout=subprocess.PIPE, check=True).stdout
    try:
        yield json.loads(description)
    finally:
        ask("down")
    assert leftovers() == []


def inside(node, *command):
    """As 'lab exec', without starting Python each time."""
    return ["ip", "netns", "exec", f"pathval.{NAME}.{node}", *map(str, command)]


def on(node, *command):
    return subprocess.run(inside(node, *command), capture_output=True, text=True, timeout=90)


def pings(node, address, *options):
    return on(node, "ping", "-n", "-c1", "-W5", *options, address).returncode == 0


def stats():
    return {node["node"]: node for node in ask("stats")["nodes"]}


def stop(node):
    """For good: its supervisor goes too."""
    namespaces.kill_all_in([f"pathval.{NAME}.{node}"])


def leftovers():
    """The lab's folder, namespaces and processes."""
    found = [*FOLDER.parent.glob(NAME), *Path("/run/netns").glob(f"pathval.{NAME}.*")]
    return found + [cwd for cwd in Path("/proc").glob("[0-9]*/cwd") if _is_in_lab(cwd)]


def _is_in_lab(link):
    try:
        return os.readlink(link).removesuffix(" (deleted)") == str(FOLDER)
    except OSError:
        return False
