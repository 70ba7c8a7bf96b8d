"""The key authority, which is the program pathval-keygen."""

import errno
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pathval.engines import build_dir
from pathval.errors import PathvalError, unknown
from pathval.network import Network

SECRET_FILE = "authority.secret"
KEYWORDS = ("BITS", "WIRE")  # those of PathInfo that pathval-keygen must know too


def _keygen(*arguments: str) -> str:
    command = [str(build_dir() / "bin" / "pathval-keygen"), *arguments]
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise PathvalError("too many paths for one command line; use fewer flows") from None
        raise
    if result.returncode != 0:
        raise PathvalError(result.stderr.strip().removeprefix("pathval-keygen: "))
    return result.stdout


def list_schemes() -> list[str]:
    return _keygen("--list-schemes").split()


def find_scheme(name: str) -> str:
    schemes = list_schemes()
    if name.lower() not in schemes:
        raise unknown("scheme", name, schemes)
    return name.lower()


def issue_keys(network: Network, scheme: str, folder: Path, tuning: Mapping[str, str]) -> None:
    """Writes each node's key file, and the authority's own."""
    settings = [
        f"--{keyword.lower()}={tuning[keyword]}" for keyword in KEYWORDS if keyword in tuning
    ]
    _keygen(
        f"--out={folder}",
        f"--scheme={scheme}",
        *settings,
        *(f"--path={' '.join(path)}" for path in network.paths),
        *(f"--address={host.name} {' '.join(host.prefixes)}" for host in network.hosts),
    )


def rotate_keys(folder: Path, *, upgrade: bool = False) -> int:
    """Replaces the key files with those of the next epoch, and returns its number."""
    option = "--upgrade" if upgrade else "--rotate"
    return int(re.findall(r"epoch (\d+)", _keygen(f"{option}={folder}"))[0])
