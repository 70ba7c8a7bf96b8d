"""Network namespaces, through iproute2."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from pathval.support.errors import PathvalError

FOLDER = Path("/run/netns")
PATIENCE = 10  # seconds


def require_privileges() -> None:
    if os.geteuid() != 0:
        raise PathvalError("a lab needs root, for its network namespaces; use sudo")
    if not shutil.which("ip"):
        raise PathvalError("a lab needs the 'ip' command; install iproute2")


def ip(commands: Iterable[str]) -> str:
    """Runs the commands in one process, up to the first that fails."""
    script = "".join(f"{command}\n" for command in commands)
    result = subprocess.run(["ip", "-batch", "-"], input=script, capture_output=True, text=True)
    if result.returncode != 0:
        cause = result.stderr.strip().partition("\n")[0]
        raise PathvalError(f"cannot set up network namespaces: {cause}")
    return result.stdout


def run_script(namespace: str, commands: Iterable[str]) -> None:
    """Runs shell commands in a namespace, up to the first that fails."""
    script = "".join(f"{command}\n" for command in commands)
    shell = inside(namespace, "sh", "-e")
    result = subprocess.run(shell, input=script, capture_output=True, text=True)
    if result.returncode != 0:
        cause = result.stderr.strip().partition("\n")[0]
        raise PathvalError(f"cannot set up {namespace}: {cause}")


def starting_with(prefix: str) -> list[str]:
    return sorted(path.name for path in FOLDER.glob(f"{prefix}*"))


def exists(namespace: str) -> bool:
    return (FOLDER / namespace).exists()


def inside(namespace: str, *command: str) -> list[str]:
    return ["ip", "netns", "exec", namespace, *command]


def remove(namespaces: Collection[str]) -> None:
    """Kills the processes in those that exist, then deletes them with their devices."""
    present = [namespace for namespace in namespaces if exists(namespace)]
    kill_all_in(present)
    ip(f"netns delete {namespace}" for namespace in present)


def kill_all_in(namespaces: Collection[str]) -> None:
    deadline = time.monotonic() + PATIENCE
    pids = _processes_in(namespaces)
    while pids:
        if os.getpid() in pids:
            raise PathvalError("this command is running inside the lab; leave it first")
        if time.monotonic() > deadline:
            raise PathvalError(f"process {min(pids)} does not end; try again later")
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)
        pids = _processes_in(namespaces)


def _processes_in(namespaces: Iterable[str]) -> set[int]:
    listing = ip(f"netns pids {namespace}" for namespace in namespaces)
    return {int(pid) for pid in listing.split()}
