"""The key authority, which is the program pathval-keygen."""

import re
from collections.abc import Mapping
from pathlib import Path

from pathval.running import schemes
from pathval.running.keygen import keygen
from pathval.running.tuning import is_true
from pathval.topology.network import Network

SECRET_FILE = "authority.secret"


def _key_options(scheme: schemes.Scheme, tuning: Mapping[str, str]) -> list[str]:
    """The options for those keywords of PathInfo that the keys depend on."""
    options = []
    if "WIRE" in tuning:
        options.append(f"--wire={tuning['WIRE']}")
    # Generated nodes have no elements that set up keys, so they need theirs issued.
    for_set_up = {role["sets_up_keys_under"] for role in scheme["roles"]}
    for keyword in scheme["keywords"]:
        name = keyword["name"]
        if not keyword["in_key_file"] or name not in tuning or name in for_set_up:
            continue
        if keyword["type"] != "boolean":
            options.append(f"--{name.lower()}={tuning[name]}")
        elif is_true(tuning[name]):
            options.append(f"--{name.lower()}")
    return options


def issue_keys(network: Network, scheme: str, folder: Path, tuning: Mapping[str, str]) -> None:
    """Writes each node's key file, and the authority's own."""
    statements = [f"path {' '.join(path)}\n" for path in network.paths]
    statements += [f"address {host.name} {' '.join(host.prefixes)}\n" for host in network.hosts]
    keygen(
        f"--out={folder}",
        f"--scheme={scheme}",
        *_key_options(schemes.describe(scheme), tuning),
        "--input=/dev/stdin",
        text="".join(statements),
    )


def rotate_keys(folder: Path, *, upgrade: bool = False) -> int:
    """Replaces the key files with those of the next epoch, and returns its number."""
    option = "--upgrade" if upgrade else "--rotate"
    return int(re.findall(r"epoch (\d+)", keygen(f"{option}={folder}"))[0])
