"""Key files that an earlier release stored, in test/golden/, mean the same to this one."""

import re

import pytest
from scapy.layers.inet import IP

from golden_folders import (
    ALL_OF_VERSION_2,
    GOLDEN_2,
    NODES,
    PLAIN_1,
    VERSION_1,
    VERSION_2,
    recipe_of,
    scheme_in,
    version_2,
)
from golden_recipes import LINE, Recipe
from harness import V4, keygen, run, udp
from pathval.running.counters import EngineError
from reference import keys
from reference.line import version_of
from test_golden import elements, nodes_in, stored, through

WITH_HISTORY = [name for name in VERSION_2 if recipe_of(name).history]


def key_files(folder):
    """The text of each, by its path. A file that has a date is without it, and its checksum."""
    texts = {}
    for file in [*folder.glob("*.keys"), *folder.rglob("*.secret")]:
        text = file.read_bytes().decode()
        if "\nbegan " in text:
            keys.load(file)  # which checks the checksum
            text = re.sub(r"^(began|end) \w+$", r"\1", text, flags=re.MULTILINE)
        texts[file.relative_to(folder)] = text
    return texts


def test_the_newest_folder_has_the_formats_that_are_written_today(tmp_path):
    """A new format needs a new folder, and test_complete.py must then look in that."""
    keygen("--out", tmp_path, "--path", LINE)
    made = keys.load(tmp_path / "s.keys")
    assert GOLDEN_2.name == f"wire-{made.wire_version(made.epoch)}-keys-{made.file_version}"


@pytest.mark.parametrize("name", PLAIN_1 + ALL_OF_VERSION_2)
def test_the_same_commands_make_the_stored_key_files(folder, name, tmp_path):
    recipe = Recipe(scheme_in(name), first_wire_version=1) if name in PLAIN_1 else recipe_of(name)
    recipe.make_first_keys(tmp_path / "again")
    recipe.make_later_keys(tmp_path / "again")
    assert key_files(tmp_path / "again") == key_files(folder)


@pytest.mark.parametrize("name", VERSION_1 + ALL_OF_VERSION_2)
def test_the_authority_still_rotates(folder):
    before = {node: keys.load(folder / f"{node}.keys") for node in nodes_in(folder)}
    keygen("--rotate", folder)
    for node, old in before.items():
        new = keys.load(folder / f"{node}.keys")
        kept = {which: key for which, key in old.held.items() if which[1] >= old.epoch}
        assert kept
        assert {which: key for which, key in new.held.items() if which[1] <= new.epoch} == kept
        assert (new.epoch, new.paths) == (old.epoch + 1, old.paths)
        assert (new.addresses, new.agents, new.drkey) == (old.addresses, old.agents, old.drkey)
        assert (new.numbers, new.auth, new.bits) == (old.numbers, old.auth, old.bits)


@pytest.mark.parametrize("name", ALL_OF_VERSION_2)
def test_a_damaged_key_file_is_refused(engine, folder):
    file = folder / "d.keys"
    file.write_text(file.read_text().replace("\nepoch ", "\nepoch 1"))
    with pytest.raises(EngineError, match="checksum"):
        run(engine, "PathInfo(FILE d.keys);", steps=[], cwd=folder)


@pytest.mark.parametrize("name", WITH_HISTORY)
def test_packets_from_before_the_keys_changed_are_delivered(engine, folder, name):
    earlier = stored(folder, "earlier")
    assert {version_of(packet) for packet in earlier} == {recipe_of(name).first_wire_version}
    assert through(engine, folder, elements(*NODES[1:]), earlier)[0] == stored(folder, "s")


@pytest.mark.parametrize("name", [version_2("opt-changed"), version_2("opt-revoked")])
def test_a_router_refuses_the_session_that_has_ended(engine, folder):
    ended = stored(folder, "ended")
    chain = f"r1 :: {elements('r1')}"
    _, readings = through(engine, folder, chain, ended, handlers=["r1.drop_details"])
    assert readings.table("r1.drop_details") == {"unknown session": len(ended)}


@pytest.mark.parametrize("name", [version_2("opt-revoked")])
def test_the_id_of_a_revoked_node_is_not_used_again(folder):
    (history,) = (folder / "history").iterdir()
    revoked_id = keys.load(history).ids["x"]
    keygen("--change", folder, "--path", LINE, "--path", "s r1 x")
    assert keys.load(folder / "x.keys").ids["x"] > revoked_id


@pytest.mark.parametrize("name", [version_2("opt-addresses")])
def test_stored_addresses_are_enforced(engine, folder):
    of_nobody, of_y = (udp(IP(src=source, dst=V4.dst)) for source in ("10.0.5.1", "10.0.0.200"))
    chain = f"s :: {elements('s')}"
    packets = [of_nobody, of_y, udp(V4)]
    sent, readings = through(engine, folder, chain, packets, handlers=["s.drop_details"])
    assert (len(sent), readings.table("s.drop_details")) == (1, {"wrong address": 2})
