"""PathProbe: two hosts with three paths, whose links the tests cut."""

import struct

import pytest
from scapy.layers.inet import ICMP, IP
from scapy.layers.inet6 import IPv6

from harness import ETHERNET, dump, read_capture, run, swapped, write_capture
from pathval.running.counters import EngineError

WAYS = ("n", "m", "s")
PATHS = ", ".join(f"PATH a {way} b" for way in WAYS)
IPV4 = "ADDRESS a 10.0.1.0/24, ADDRESS b 10.0.2.0/24"
IPV6 = "ADDRESS a fd00:1::/64, ADDRESS b fd00:2::/64"
BACKUP = ", BACKUP a s b"
SIGNATURE = b"pathval probe 1\0"
PATIENT = "MAX_AGE 1h, TIMEOUT 1ms"
SEND = ["write data.active true", "pause", "write net.flush"]
COUNTS = ["b_got.count", "a_got.count", *(f"{way}_data.count" for way in WAYS)]


def rounds(count, interval=10):
    """A busy machine stretches these waits and the probes' rounds alike."""
    return [f"wait {interval}ms"] * count


def host(name, probe):
    ways = " ".join(WAYS)
    graph = f"""{name} :: PathSource({name}, {PATIENT})
        -> {name}_next :: PathForward({name}, TO {ways});
        {name}_in :: PathDestination({name}, FROM {ways}, {PATIENT})"""
    if probe is None:
        return f"{graph} -> {name}_got :: Counter -> Discard; Idle -> {name};"
    return f"""{graph} -> {name}_probe :: PathProbe({name}, {probe})
        -> {name}_got :: Counter -> Discard; {name}_probe[1] -> {name};"""


def router(way, port, then=""):
    """`n_data` counts a's UDP packets that reach n, and `n_out` is the link from n to b."""
    return f"""{way}_check :: PathRouter({way}, FROM a b, {PATIENT}) {then}
        -> {way}_next :: PathForward({way}, TO a b);
        a_next[{port}] -> {way}_udp :: Classifier(20/11, -) -> {way}_data :: Counter -> {way}_check;
        {way}_udp[1] -> {way}_check;
        b_next[{port}] -> [1]{way}_check;
        {way}_next[0] -> {way}_back :: PathTamper(none) -> [{port}]a_in;
        {way}_next[1] -> {way}_out :: PathTamper(none) -> [{port}]b_in;"""


def network(info=IPV4, probe="INTERVAL 10ms", behind_n=""):
    routers = [router(way, port, behind_n * (way == "n")) for port, way in enumerate(WAYS)]
    return f"""net :: PathInfo({PATHS}, DUPLEX true, GROUP 5, {info});
        {host("a", probe)} {host("b", probe)} {"".join(routers)}
        data :: InfiniteSource(LIMIT 60, BURST 30, ACTIVE false, STOP true)
        -> UDPIPEncap(10.0.1.2, 1, 10.0.2.2, 2) -> a;"""


def cut(*links, action="drop"):
    return [f"write {link}.action {action}" for link in links]


def after(engine, graph, steps, **options):
    handlers = [*COUNTS, "a_probe.paths", "b_probe.paths"]
    return run(engine, graph, "a_probe", steps=steps, handlers=handlers, **options)


def shares(readings):
    return [readings[f"{way}_data.count"] for way in WAYS]


def states(readings, host="a"):
    return [line.split("\t")[:2] for line in readings.values[f"{host}_probe.paths"].splitlines()]


UP, RESERVE, DOWN = ["up", "in use"], ["up", "resting"], ["down", "resting"]


def test_traffic_leaves_a_dead_path_or_the_scheme_is_refused(engine, scheme, profile):
    interval = 150 if profile.traits["public_key"] else 20
    graph = network(f"SCHEME {scheme}, {IPV4}", f"INTERVAL {interval}ms")
    steps = [*cut("n_out"), *rounds(10, interval), *SEND]
    if profile.traits["multipath"]:
        with pytest.raises(EngineError, match="the routers choose among the paths"):
            after(engine, graph, steps)
        return
    readings = after(engine, graph, steps)
    assert states(readings) == states(readings, "b") == [DOWN, UP, UP]
    assert (shares(readings)[0], readings["b_got.count"], readings["a_got.count"]) == (0, 60, 0)
    assert min(shares(readings)[1:]) >= 20


@pytest.mark.parametrize("action", ["drop", "payload", "proof"])
@pytest.mark.parametrize("addresses", [IPV4, IPV6], ids=["ipv4", "ipv6"])
def test_a_path_is_down_unless_probes_verify_both_ways(engine, addresses, action):
    readings = after(engine, network(addresses), [*cut("m_back", action=action), *rounds(10)])
    assert states(readings) == states(readings, "b") == [UP, DOWN, UP]
    assert readings.values["a_probe.paths"].splitlines()[1].endswith("\ta m b")


@pytest.mark.parametrize(
    ("dead", "expected"),
    [
        ([], [30, 30, 0]),
        (["n_out"], [0, 60, 0]),
        (["n_out", "m_out"], [0, 0, 60]),
        (["n_out", "m_out", "s_out"], [30, 30, 0]),
    ],
)
def test_a_backup_is_used_while_it_alone_is_up(engine, dead, expected):
    graph = network(probe=f"INTERVAL 10ms{BACKUP}")
    assert shares(after(engine, graph, [*cut(*dead), *rounds(10), *SEND])) == expected


def test_a_backup_rests_from_the_first_packet_on(engine):
    assert shares(after(engine, network(probe=f"INTERVAL 1h{BACKUP}"), SEND)) == [30, 30, 0]


def test_traffic_returns_to_a_path_that_recovers(engine):
    failure = [*cut("n_out", "m_out"), *rounds(10)]
    recovery = [*cut("n_out", action="none"), *rounds(10)]
    graph = network(probe=f"INTERVAL 10ms{BACKUP}")
    readings = after(engine, graph, [*failure, *recovery, *SEND])
    assert (states(readings), shares(readings)) == ([UP, DOWN, RESERVE], [60, 0, 0])


def test_a_few_lost_probes_change_nothing(engine):
    graph = network(probe="INTERVAL 50ms")
    assert states(after(engine, graph, [*cut("n_out"), *rounds(2, 50)])) == [UP, UP, UP]


def test_new_keys_do_not_bring_a_dead_path_back(engine):
    steps = [*cut("n_out"), *rounds(10), "write net.rotate", *SEND]
    assert shares(after(engine, network(), steps)) == [0, 30, 30]


@pytest.mark.parametrize(
    ("probe", "expected"), [("INTERVAL 1h", [0, 30, 30]), (None, [20, 20, 20])]
)
def test_a_hot_swap_keeps_what_is_known_if_it_keeps_the_element(engine, probe, expected):
    steps = [*cut("n_out"), *rounds(10)]
    later = ["wait 10ms", *SEND]
    readings = swapped(
        engine, network(), network(probe=probe), "", steps=steps, later=later, handlers=COUNTS
    )
    assert shares(readings) == expected


@pytest.mark.parametrize(("keyword", "state"), [("", DOWN), (", PROBES false", UP)])
def test_probes_notice_a_dead_appliance_unless_they_pass_it(engine, keyword, state):
    graph = network(behind_n=f"-> i :: PathInspect(n{keyword})")
    graph += "i[1] -> Discard; Idle -> [1]i;"
    readings = after(engine, graph, [*rounds(10), *SEND])
    assert states(readings)[0] == state
    assert readings["b_got.count"] == 60 - shares(readings)[0]


def test_answers_find_their_way_where_the_paths_back_are_others(engine):
    graph = f"""net :: PathInfo(PATH a n b, PATH a m b, PATH b a, {IPV4});
        a :: PathSource(a) -> next :: PathForward(a, TO n m);
        b_in :: PathDestination(b, FROM n m) -> b_probe :: PathProbe(b) -> Discard;
        next[0] -> PathRouter(n) -> PathTamper(drop) -> [0]b_in;
        next[1] -> PathRouter(m) -> [1]b_in;
        b_probe[1] -> PathSource(b) -> PathDestination(a)
        -> a_probe :: PathProbe(a, INTERVAL 10ms) -> Discard;
        a_probe[1] -> a;"""
    readings = run(engine, graph, steps=rounds(10), handlers=["a_probe.paths", "b_probe.paths"])
    assert (states(readings), states(readings, "b")) == ([DOWN, UP], [])


def probes_of_a(engine, folder, addresses):
    graph = f"""net :: PathInfo({PATHS}, DUPLEX true, SEED 1, {addresses});
        Idle -> p :: PathProbe(a, INTERVAL 10ms) -> Discard; p[1] -> {dump("probes")};"""
    run(engine, graph, steps=rounds(3), cwd=folder)
    return read_capture(folder / "probes.pcap")[:3]


@pytest.mark.parametrize(
    ("addresses", "layer", "ends", "kind"),
    [(IPV4, IP, ("10.0.1.1", "10.0.2.1"), 8), (IPV6, IPv6, ("fd00:1::1", "fd00:2::1"), 128)],
    ids=["ipv4", "ipv6"],
)
def test_a_probe_is_a_sound_ping(engine, tmp_path, addresses, layer, ends, kind):
    ways = set()
    for probe in probes_of_a(engine, tmp_path, addresses):
        parsed = layer(probe)
        assert ((parsed.src, parsed.dst), parsed.payload.type) == (ends, kind)
        delattr(parsed.payload, "chksum" if layer is IP else "cksum")
        assert bytes(parsed) == probe
        signature, way, probed, _token = struct.unpack("!16sQQQ", probe[-40:])
        assert (signature, way) == (SIGNATURE, probed)
        ways.add(way)
    assert len(ways) == 3


@pytest.mark.parametrize(
    ("sender", "reason"), [("10.0.2.1", "bad proof"), ("10.0.2.7", "wrong address")]
)
def test_a_machine_behind_the_other_host_cannot_answer_for_a_dead_path(
    engine, tmp_path, sender, reason
):
    """It knows the paths' ids, from another run, but not this run's tokens."""
    dead, alive, _ = (probe[-24:-16] for probe in probes_of_a(engine, tmp_path, IPV4))
    forged = IP(src=sender, dst="10.0.1.1") / ICMP(type=0) / (SIGNATURE + alive + dead + bytes(8))
    write_capture(tmp_path / "forged.pcap", [bytes(forged)] * 5, ETHERNET)
    graph = network() + "FromDump(forged.pcap) -> b;"
    readings = run(
        engine,
        graph,
        steps=rounds(2),
        handlers=["a_probe.control_drop_details", "a_got.count"],
        cwd=tmp_path,
    )
    assert readings.table("a_probe.control_drop_details") == {reason: 5}
    assert readings["a_got.count"] == 0


def test_only_what_is_never_delivered_passes_an_appliance_as_a_probe(engine, tmp_path):
    ping = IP(src="10.0.1.2", dst="10.0.2.2") / ICMP()
    body = SIGNATURE + b"a secret of 24 bytes...."
    packets = [
        ping / body,
        ping / (body + b"!"),
        ping / body.replace(b"1", b"2", 1),
        IP(src="10.0.1.2", dst="10.0.2.2", flags="MF") / ICMP() / body,
        IP(src="10.0.1.2", dst="10.0.2.2") / ICMP(type=42) / body,
        IP(src="10.0.1.2", dst="10.0.2.2", proto=17) / (bytes(ICMP()) + body),
    ]
    write_capture(tmp_path / "in.pcap", map(bytes, packets), ETHERNET)
    graph = f"""net :: PathInfo(PATH a n b, DUPLEX true, {IPV4});
        FromDump(in.pcap, STOP true) -> PathSource(a) -> PathRouter(n, FROM a)
        -> i :: PathInspect(n, PROBES false) -> PathDestination(b) -> p :: PathProbe(b) -> Discard;
        i[1] -> Discard; Idle -> [1]i; p[1] -> Discard;"""
    readings = run(engine, graph, "i p", cwd=tmp_path)
    assert (readings["i.count"], readings["i.drops"], readings["p.count"]) == (1, 5, 0)


@pytest.mark.parametrize(
    ("info", "keywords", "message"),
    [
        ("DUPLEX true", "", "give a and b each an ADDRESS"),
        ("DUPLEX true, ADDRESS a 10.0.1.0/24, ADDRESS b fd00::/64", "", "same IP version"),
        (IPV4, "", "b has no path on which to answer"),
        (f"DUPLEX true, {IPV4}", ", BACKUP a n m b", "'a n m b' is no path of a's"),
        (f"DUPLEX true, {IPV4}", ", BACKUP a x b", "'x'"),
        (f"DUPLEX true, {IPV4}", ", INTERVAL 0", "INTERVAL"),
    ],
)
def test_a_mistake_is_named(engine, info, keywords, message):
    graph = f"""net :: PathInfo({PATHS}, {info});
        Idle -> p :: PathProbe(a{keywords}) -> Discard; p[1] -> Discard;"""
    with pytest.raises(EngineError, match=message):
        run(engine, graph, steps=[])
