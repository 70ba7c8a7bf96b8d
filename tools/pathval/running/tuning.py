"""Which element gets each keyword that the user has set."""

from collections.abc import Mapping
from dataclasses import replace

from pathval.configuration.experiment import Experiment
from pathval.running import schemes
from pathval.running.schemes import Keyword, Scheme, names_of
from pathval.support.errors import unknown
from pathval.support.sequences import distinct

# Those that no scheme's description lists, since they are the same under all.
PATHINFO_KEYWORDS = ("WIRE", "TIME")
ELEMENT_KEYWORDS = {
    "ENFORCE": ("router", "destination"),
    "VERBOSE": ("source", "router", "destination", "forwarder"),
}
GENERATED_ROLES = ELEMENT_KEYWORDS["VERBOSE"]


def is_true(value: str) -> bool:
    return value.lower() in ("true", "yes", "t", "y", "1")


def tuned(experiment: Experiment, keywords: Mapping[str, str]) -> Experiment:
    """A keyword that only other schemes have is accepted, and has no effect."""
    tuning = {}
    by_role: dict[str, dict[str, str]] = {role: {} for role in GENERATED_ROLES}
    for name, value in keywords.items():
        if is_of_pathinfo(name):
            tuning[name] = value
        elif experiment.scheme:
            for role in _roles_that_take(name, schemes.describe(experiment.scheme), keywords):
                by_role[role][name] = value
    return replace(experiment, tuning=tuning, role_tuning=by_role)


def is_of_pathinfo(name: str) -> bool:
    """False for a keyword of the other elements. Fails for one that no element has."""
    of_pathinfo = list(PATHINFO_KEYWORDS)
    of_elements = list(ELEMENT_KEYWORDS)
    for scheme in schemes.described_schemes():
        of_pathinfo += names_of(scheme["keywords"])
        for role in scheme["roles"]:
            of_elements += names_of(role["keywords"])
    if name not in of_pathinfo and name not in of_elements:
        raise unknown("keyword", name, distinct([*of_pathinfo, *of_elements]))
    return name in of_pathinfo


def _roles_that_take(name: str, scheme: Scheme, keywords: Mapping[str, str]) -> list[str]:
    if name in ELEMENT_KEYWORDS:
        return list(ELEMENT_KEYWORDS[name])
    roles = []
    for role in GENERATED_ROLES:
        for keyword in schemes.role_of(scheme, role)["keywords"]:
            if keyword["name"] == name and _is_meant(keyword, role, keywords):
                roles.append(role)
    return roles


def _is_meant(keyword: Keyword, role: str, keywords: Mapping[str, str]) -> bool:
    """PAYLOAD never is not meant for a destination, which has no choice. A router that has none
    is given it all the same, so that it can refuse."""
    if keyword["needs"]:
        return is_true(keywords.get(keyword["needs"], "false"))
    has_no_choice = len(keyword["choices"] or []) == 1
    return not (has_no_choice and role == "destination")
