"""What the schemes say of themselves, through `pathval-keygen --describe`.

docs/architecture.md explains each member.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TypedDict

from pathval.running.engines import build_dir
from pathval.running.keygen import keygen
from pathval.support.errors import PathvalError, unknown


class Keyword(TypedDict):
    name: str
    type: str
    choices: list[str] | None
    least: str | None
    most: str | None
    may_be_off: bool
    default: str
    needs: str | None
    per_node: bool
    in_key_file: bool
    own: bool
    suggestion: str | None
    help: str


class Handler(TypedDict):
    name: str
    read: bool
    write: bool
    finding: str | None
    help: str


class Role(TypedDict):
    name: str
    duty: str
    sets_up_keys_under: str | None
    keywords: list[Keyword]
    handlers: list[Handler]


class Traits(TypedDict):
    payload_modes: list[str]
    routers_verify: str
    routers_find_replays: bool
    notices_skipped_routers: bool
    can_account: bool
    holds_packets: bool
    runs_in_kernel: bool
    public_key: bool
    multipath: bool
    forgeable: bool
    forgeable_in_version_1: bool


class Scheme(TypedDict):
    name: str
    family: str
    code: int
    warning: str | None
    unavailable: str | None
    keywords: list[Keyword]
    roles: list[Role]
    traits: Traits


def described_schemes() -> list[Scheme]:
    """All of them, also those that this build cannot run."""
    return _described_by(build_dir())


@cache
def _described_by(_build: Path) -> list[Scheme]:
    """The build folder is only the key under which the answer is kept."""
    schemes: list[Scheme] = json.loads(keygen("--describe"))["schemes"]
    return schemes


def list_schemes() -> list[str]:
    """The names of those that this build can run."""
    return [scheme["name"] for scheme in described_schemes() if not scheme["unavailable"]]


def describe(name: str) -> Scheme:
    """The scheme of this name, in either letter case, if this build can run it."""
    for scheme in described_schemes():
        if scheme["name"] != name.lower():
            continue
        if scheme["unavailable"]:
            raise PathvalError(f"{scheme['name']} is not available: {scheme['unavailable']}")
        return scheme
    raise unknown("scheme", name, list_schemes())


def find_scheme(name: str) -> str:
    return describe(name)["name"]


def role_of(scheme: Scheme, name: str) -> Role:
    roles = {role["name"]: role for role in scheme["roles"]}
    return roles[name]


def names_of(keywords: Iterable[Keyword]) -> list[str]:
    return [keyword["name"] for keyword in keywords]


def values_of(keyword: Keyword) -> str:
    """The values that a keyword takes, in words."""
    if keyword["choices"]:
        values = ", ".join(keyword["choices"])
    elif keyword["most"]:
        values = f"{keyword['least']} to {keyword['most']}"
    else:
        values = f"{keyword['least']} or more"
    if keyword["may_be_off"]:
        values += ", or off"
    if keyword["per_node"]:
        values = f"a node, then {values}"
    return values


def access_of(handler: Handler) -> str:
    if handler["read"] and handler["write"]:
        return "read, write"
    return "read" if handler["read"] else "write"
