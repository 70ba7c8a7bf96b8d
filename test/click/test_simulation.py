"""PathTraffic, PathLink, PathAttack and PathTally in graphs of one's own, and simulated time.

test/tools/test_experiments.py holds their figures against closed forms.
"""

import json

import pytest

from harness import run
from pathval.running.counters import EngineError

ENCAP = "UDPIPEncap(10.0.0.1, 1, 10.0.9.1, 1)"


def simulated(engine, graph, wait="10s", **options):
    if not engine.simulates_time:
        pytest.skip(f"this {engine.name} has no simulated time")
    steps = ["pause", f"wait {wait}"]
    return run(engine, graph, steps=steps, arguments=["--simtime"], **options)


@pytest.mark.parametrize(("delay", "rejections"), [("1900ms", {}), ("2100ms", {("d", "stale"): 9})])
def test_packets_age_in_simulated_time(engine, delay, rejections):
    graph = f"""net :: PathInfo(PATH s d);
        PathTraffic(1, 0.01, 9) -> {ENCAP} -> PathSource(s) -> PathLink(DELAY {delay})
        -> d :: PathDestination(d) -> Discard;"""
    assert simulated(engine, graph, elements="d").rejections() == rejections


def test_a_source_that_never_rests_lets_time_go_on(engine):
    graph = "InfiniteSource -> c :: Counter -> Discard; PathTraffic(1, 1000000, 3) -> Discard;"
    assert simulated(engine, graph, wait="1us", handlers=["c.count"])["c.count"] > 0


@pytest.mark.parametrize(("reorder", "is_too_late"), [(0, False), (0.1, True)])
def test_a_link_can_let_packets_overtake(engine, reorder, is_too_late):
    graph = f"""net :: PathInfo(PATH s d);
        PathTraffic(1, 100000, 2000) -> {ENCAP} -> PathSource(s)
        -> PathLink(DELAY 1ms, REORDER {reorder})
        -> d :: PathDestination(d, WINDOW 64) -> Discard;"""
    assert (("d", "too late") in simulated(engine, graph, elements="d").rejections()) == is_too_late


def test_a_flush_empties_the_links(engine):
    graph = f"""net :: PathInfo(PATH s d);
        PathTraffic(7, 10000, 5, LENGTHS 100) -> {ENCAP} -> PathSource(s) -> PathLink(DELAY 1s)
        -> PathDestination(d) -> tally :: PathTally;"""
    flow = json.loads(run(engine, graph, handlers=["tally.results"]).values["tally.results"])
    assert (flow["flow"], flow["intact_bytes"], flow["header_bytes"]) == (7, 5 * 128, 5 * 80)


def test_attackers_with_one_seed_pick_the_same_packets(engine):
    graph = """PathTraffic(1, 100000, 1000) -> a :: PathAttack(divert, 0.3, 5)
        -> same :: PathAttack(divert, 0.3, 5) -> other :: PathAttack(divert, 0.3, 6) -> Discard;"""
    readings = run(
        engine, graph, steps=["pause"], handlers=["a.tampered", "same.tampered", "other.tampered"]
    )
    assert readings["a.tampered"] == pytest.approx(300, abs=60)
    assert readings["same.tampered"] == 0
    assert readings["other.tampered"] == pytest.approx(210, abs=60)


@pytest.mark.parametrize(
    ("element", "message"),
    [
        ("PathTraffic(0, 1, 1)", "FLOW and COUNT must be above 0"),
        ("PathTraffic(1, 0, 1)", "RATE must be a number from"),
        ("PathTraffic(1, nan, 1)", "RATE must be a number from"),
        ("PathTraffic(1, 1, 1, LENGTHS 70000)", "a length from 0 to 65535"),
        ("PathTraffic(1, 1, 1, LENGTHS 10:x)", "a whole number after its colon"),
        ("PathTraffic(1, 1, 1, LENGTHS 10:0)", "weights must be above 0"),
        ('PathTraffic(1, 1, 1, LENGTHS "")', "LENGTHS needs a length"),
        ("Idle -> PathLink(LOSS 2)", "a number from 0 to 1"),
        ("Idle -> PathLink(QUEUE 4294967295)", "QUEUE can be"),
        ("Idle -> PathAttack(vanish)", "expected one of"),
    ],
)
def test_a_mistake_is_named(engine, element, message):
    with pytest.raises(EngineError, match=message):
        run(engine, f"{element} -> Discard;", steps=[])


def test_two_threads_are_refused(threaded):
    with pytest.raises(EngineError, match="works on one thread"):
        run(threaded, "Idle -> PathTally;", steps=[], arguments=["-j", "2"])
