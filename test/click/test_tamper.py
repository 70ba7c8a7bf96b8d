"""PathTamper, and the rules of holding."""

import pytest

from harness import pipe, run, traffic, udp

NET = "net :: PathInfo(PATH s d);"


def test_probability_and_seed_pick_the_packets(engine):
    graph = f"{NET} {traffic(20000)} -> t :: PathTamper(drop, 0.25, SEED 7) -> Discard;"
    first, second = (run(engine, graph, "t", handlers=["t.tampered"]) for _ in range(2))
    assert first["t.tampered"] == second["t.tampered"] == first["t.drops"]
    assert first["t.drops"] == pytest.approx(5000, abs=250)
    assert first["t.count"] + first["t.drops"] == 20000


def test_payload_flips_one_bit_of_an_unprotected_packet_and_proof_none(engine, tmp_path):
    packet = udp()
    (altered,), _ = pipe(engine, tmp_path, "PATH s d", "PathTamper(payload)", [packet])
    assert altered[:20] == packet[:20]
    assert (int.from_bytes(altered, "big") ^ int.from_bytes(packet, "big")).bit_count() == 1
    assert pipe(engine, tmp_path, "PATH s d", "PathTamper(proof)", [packet, b"?"])[0] == [
        packet,
        b"?",
    ]


def test_held_packets_leave_after_the_timeout(engine):
    graph = f"{NET} {traffic(10)} -> t :: PathTamper(delay, TIMEOUT 5ms) -> Discard;"
    readings = run(engine, graph, "t", steps=["pause", *["wait 10ms"] * 10])
    assert (readings["t.count"], readings["t.held"]) == (10, 0)


def test_holding_is_bounded_and_stopping_with_held_packets_warns(engine):
    graph = f"{NET} {traffic(10)} -> t :: PathTamper(delay, TIMEOUT 60s, CAPACITY 4) -> Discard;"
    readings = run(engine, graph, "t", steps=["pause"])
    assert (readings["t.count"], readings["t.held"]) == (6, 4)
    assert "stopped while holding 4 packets" in readings.log


def test_flush_repeats_until_nothing_is_held(engine):
    delay = "PathTamper(delay, TIMEOUT 60s)"
    graph = (
        f"{NET} c :: {delay}; b :: {delay}; a :: {delay}; {traffic(10)} -> a -> b -> c -> Discard;"
    )
    readings = run(engine, graph, "c")
    assert (readings["c.count"], "warning" in readings.log) == (10, False)


def test_handlers_change_the_misbehaviour(engine):
    graph = f"""{NET} src :: {traffic(10, options=", ACTIVE false")}
        -> t :: PathTamper(none, 0) -> Discard;"""
    steps = ["write t.action replay", "write t.probability 1", "write src.active true", "pause"]
    assert run(engine, graph, "t", steps=steps)["t.count"] == 20


def test_more_packets_than_a_batch_can_count_leave_at_once(engine):
    graph = f"""net :: PathInfo(PATH s d); {traffic(70000, length=1)}
        -> PathTamper(delay, TIMEOUT 60s, CAPACITY 70000) -> out :: Counter -> Discard;"""
    assert run(engine, graph, handlers=["out.count"])["out.count"] == 70000
