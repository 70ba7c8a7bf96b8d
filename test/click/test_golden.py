"""Key files and packets that an earlier release stored, in test/golden/, work with this one.

test/golden/README.md says what each folder has. No test depends on the date.
"""

import pytest

from golden_folders import (
    ALL_OF_VERSION_2,
    GOLDEN,
    GOLDEN_2,
    LINES,
    NODES,
    PLAIN,
    VERSION_1,
    VERSION_2,
    WITH_CONTROL,
    folder_of,
    name_of,
    of_kind,
    profile_in,
    recorded_at_ms,
    scheme_in,
    tuning_of,
    version_2,
    wire_of,
)
from golden_recipes import RECIPES
from harness import dump, keygen, pipe, read_capture, run, write_capture
from reference import keys, mask, symphony
from reference.wire import Packet

OLD = "MAX_AGE off"


def keywords(name):
    return ", ".join(f"{keyword} {value}" for keyword, value in tuning_of(name).items())


def clock(name):
    """PathInfo's TIME, for a scheme that needs it to take these packets."""
    if not profile_in(name).refuses_old_packets:
        return ""
    return f"TIME {recorded_at_ms(name) // 1000}"


def nodes_in(folder):
    return sorted(file.stem for file in folder.glob("*.keys"))


def infos(folder, more=""):
    tuning = keywords(name_of(folder))
    return "".join(
        f'{n}_keys :: PathInfo(FILE "{folder / n}.keys", {tuning}, {more});'
        for n in nodes_in(folder)
    )


def flushes(folder):
    """The steps that let go of held packets, from the source onwards."""
    present = nodes_in(folder)
    in_order = [node for node in NODES if node in present]
    in_order += [node for node in present if node not in NODES]
    return [f"write {node}_keys.flush" for node in in_order]


def stored(folder, node):
    packets = read_capture(folder / f"{node}.pcap")
    assert packets
    return packets


def through(engine, folder, chain, packets, **options):
    write_capture(folder / "in.pcap", packets)
    time = clock(name_of(folder))
    graph = f"{infos(folder, time)} FromDump(in.pcap, STOP true) -> {chain} -> {dump('out')};"
    readings = run(engine, graph, steps=["pause", *flushes(folder)], cwd=folder, **options)
    return read_capture(folder / "out.pcap"), readings


def damaged(packet):
    return packet[:-1] + bytes([packet[-1] ^ 1])


def elements(*nodes):
    kinds = {"s": "PathSource", "d": "PathDestination"}
    return " -> ".join(f"{kinds.get(n, 'PathRouter')}({n}, {OLD}, TIMEOUT 60s)" for n in nodes)


def test_each_recipe_has_been_recorded():
    assert sorted(folder.name for folder in GOLDEN_2.iterdir()) == sorted(RECIPES)


def test_each_folder_is_tested():
    folders = [*GOLDEN.iterdir(), *GOLDEN_2.iterdir()]
    left_out = sorted({name_of(folder) for folder in folders} - {*VERSION_1, *ALL_OF_VERSION_2})
    assert all(profile_in(name).description["unavailable"] for name in left_out)
    if left_out:
        pytest.skip(f"this build lacks the schemes of {', '.join(left_out)}")


@pytest.mark.parametrize("name", LINES + VERSION_2)
def test_each_node_sends_what_is_stored(engine, folder, name):
    originals, captures = stored(folder, "s"), {node: stored(folder, node) for node in NODES[1:]}
    assert {packet[0] >> 4 for packet in originals} == {4, 6}
    assert through(engine, folder, elements(*NODES), originals)[0] == originals
    for i, node in enumerate(NODES[1:], 1):
        if node == "d" or profile_in(name).is_random:
            chain, expected = elements(*NODES[i:]), originals
        else:
            chain, expected = elements(node), captures[NODES[i + 1]]
        assert through(engine, folder, chain, captures[node])[0] == expected, node


@pytest.mark.parametrize("name", LINES + VERSION_2)
def test_damaged_packets_are_rejected(engine, folder):
    packets = [damaged(packet) for packet in stored(folder, "d")]
    chain = f"d :: {elements('d')}"
    delivered, readings = through(engine, folder, chain, packets, handlers=["d.drops"])
    assert (delivered, readings["d.drops"]) == ([], len(packets))


@pytest.mark.parametrize("name", of_kind("loss"))
def test_a_router_reaggregates_what_is_left_of_a_stored_group(engine, folder):
    for node, following in (("r1", "r2"), ("r2", "d")):
        sent, _ = through(engine, folder, elements(node), stored(folder, node))
        assert sent == stored(folder, following)
    first, second = stored(folder, "d")
    survivors = stored(folder, "s")[1:]
    assert through(engine, folder, elements("d"), [damaged(first), first, second])[0] == survivors
    member = symphony.Member.parse(keys.load(folder / "d.keys"), first)
    assert (member.origin, member.members) == (1, 0b110)


@pytest.mark.parametrize(
    ("folder_name", "field", "value"),
    [
        ("mask-agent", "uid", 1),
        ("mask-agent-auth", "uid", 2 * 2 + 1),
        ("mask-user-groups", "uid", 2 * 5),
        ("mask-srv6", "flag", 2),
        ("mask-srv6-auth", "flag", 2),
    ],
)
def test_a_folder_of_mask_shows_what_it_is_named_for(folder_name, field, value):
    name = version_2(folder_name)
    packet = Packet.parse(stored(folder_of(name), "r1")[0])
    header = mask.Header.of(packet, profile_in(name).description["code"])
    assert getattr(header, field) == value


@pytest.mark.parametrize("name", LINES)
def test_upgraded_keys_still_take_the_stored_packets(engine, folder, name):
    originals, sent = stored(folder, "s"), stored(folder, "r1")
    keygen("--upgrade", folder)
    assert through(engine, folder, elements(*NODES[1:]), sent)[0] == originals
    assert through(engine, folder, elements(*NODES), originals)[0] == originals


@pytest.mark.parametrize("name", PLAIN)
def test_keys_in_memory_take_the_stored_packets_of_the_same_seed(engine, folder, name):
    info = f"SCHEME {scheme_in(name)}, PATH {' '.join(NODES)}, SEED 1, {keywords(name)}"
    if wire_of(name) == 1 and profile_in(name).traits["forgeable_in_version_1"]:
        info += ", WIRE 1"
    info += f", {clock(name)}"
    delivered, _ = pipe(engine, folder, info, elements(*NODES[1:]), stored(folder, "r1"))
    assert delivered == stored(folder, "s")


@pytest.mark.parametrize("name", WITH_CONTROL)
def test_the_source_opens_a_stored_control_message(engine, folder):
    (message,) = stored(folder, "control")
    handlers = ["s.control_count", "s.control_drop_details"]
    chain = f"[1]s :: PathSource(s, {OLD}); Idle -> s"
    _, readings = through(engine, folder, chain, [damaged(message), message], handlers=handlers)
    assert readings["s.control_count"] == 1
    assert readings.table("s.control_drop_details") == {"bad proof": 1}
