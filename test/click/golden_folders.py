"""Which golden folders there are. Only a scheme that was released has one.

A folder of version 1 goes by its own name, such as `opt`. One of version 2 goes by its path, such
as `wire-2-keys-2/symphony-bls`. test/golden/README.md says what each has.
"""

import re
import shutil

from golden_recipes import RECIPES
from harness import ROOT, SCHEMES, read_capture
from profiles import profile_of
from reference import keys
from reference.wire import DATA_PROTOCOL, Packet

GOLDEN = ROOT / "test" / "golden" / "wire-1-keys-1"
GOLDEN_2 = ROOT / "test" / "golden" / "wire-2-keys-2"
NODES = ["s", "r1", "r2", "d"]
TUNING = {"GROUP": 3, "EPOCH": 30}
RECORDED_NEAR = 1_798_192_800  # in seconds since 1970


def name_of(folder):
    """Of a golden folder, or of a copy that has kept the last two parts of its path."""
    if folder.parent.name == GOLDEN.name:
        return folder.name
    return f"{folder.parent.name}/{folder.name}"


def wire_of(name):
    return 2 if name.startswith(f"{GOLDEN_2.name}/") else 1


def folder_of(name):
    if wire_of(name) == 1:
        return GOLDEN / name
    return GOLDEN_2.parent / name


def recipe_of(name):
    return RECIPES[folder_of(name).name]


def tuning_of(name):
    """The keywords of PathInfo under which a folder was recorded."""
    if wire_of(name) == 1:
        return TUNING
    return TUNING | recipe_of(name).tuning


def scheme_in(name):
    return keys.load(folder_of(name) / "s.keys").scheme


def profile_in(name):
    return profile_of(scheme_in(name))


def first_sent(name):
    return read_capture(folder_of(name) / "r1.pcap")[0]


def recorded_near(name):
    """The second at which record.py starts the nodes' clocks. Older folders are within 24 days of
    it, which is enough to make their 32-bit timestamps whole."""
    began = re.search(r"^began (\d+)$", (folder_of(name) / "s.keys").read_text(), re.MULTILINE)
    return int(began[1]) if began else RECORDED_NEAR


def stamped_at_ms(name, data):
    """The whole time at which a source sent this packet, the first of its group."""
    near = recorded_near(name) * 1000
    at = profile_in(name).timestamp_at
    stamp = int.from_bytes(Packet.parse(data).body[at : at + 4], "big")
    return near + (stamp - near + 2**31) % 2**32 - 2**31


def recorded_at_ms(name):
    return stamped_at_ms(name, first_sent(name))


def runnable_in(parent):
    """The folders whose scheme this build can run."""
    names = sorted(name_of(file.parent) for file in parent.glob("*/s.keys"))
    return [name for name in names if scheme_in(name) in SCHEMES]


def of_kind(kind):
    return [name for name in ALL_OF_VERSION_2 if recipe_of(name).kind == kind]


def version_2(folder_name):
    return f"{GOLDEN_2.name}/{folder_name}"


VERSION_1 = runnable_in(GOLDEN)
ALL_OF_VERSION_2 = runnable_in(GOLDEN_2)
# Those of version 2 in which all packets cross the NODES, with no key set-up first.
VERSION_2 = of_kind("line")
FOLDERS = VERSION_1 + VERSION_2
# The same of version 1.
LINES = [name for name in VERSION_1 if Packet.parse(first_sent(name)).protocol == DATA_PROTOCOL]
# Those that pathval-keygen made with no further option.
PLAIN_1 = [name for name in VERSION_1 if name in SCHEMES]
PLAIN = PLAIN_1 + [name for name in VERSION_2 if recipe_of(name).has_plain_keys]
WITH_CONTROL = [name for name in FOLDERS if (folder_of(name) / "control.pcap").exists()]


def copy_of(name, tmp_path):
    """A copy, with the modes that key files need and Git does not keep."""
    original = folder_of(name)
    copy = shutil.copytree(original, tmp_path / original.parent.name / original.name)
    for file in copy.rglob("*"):
        file.chmod(0o700 if file.is_dir() else 0o600)
    return copy
