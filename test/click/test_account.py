"""ACCOUNT: what each node says that it has verified."""

import pytest

from harness import DEFAULT_SCHEME, run, swapped, traffic
from pathval.running.accounts import Account, Entry
from pathval.running.counters import EngineError

PATH = ("s", "r", "d")
HANDLERS = [f"{node}.account" for node in PATH]
START = 1_700_000_000


def line(info="ACCOUNT true", source=None, ahead="", router="", scheme=DEFAULT_SCHEME):
    return f"""net :: PathInfo(SCHEME {scheme}, PATH s r d, GROUP 4, TIME {START}, {info});
        {source or traffic(12)} -> s :: PathSource(s) {ahead} -> r :: PathRouter(r{router})
        -> d :: PathDestination(d) -> Discard;"""


def accounts_in(readings):
    return {node: Account.parse(readings.values[f"{node}.account"]) for node in PATH}


def accounts(engine, graph, **options):
    return accounts_in(run(engine, graph, handlers=HANDLERS, **options))


def packets(by_node):
    return [sum(account.packets.values()) for account in by_node.values()]


@pytest.fixture
def accounting(profile):
    if not profile.traits["can_account"]:
        pytest.skip("its description has no postmark_of")


@pytest.fixture
def simulator(engine):
    if not engine.simulates_time:
        pytest.skip(f"this {engine.name} has no simulated time")
    return engine


def each_second(count, rate=10):
    return f"PathTraffic(1, {rate}, {count}) -> UDPIPEncap(10.0.0.1, 1, 10.0.9.1, 1)"


SLOWLY = {"steps": ["pause", "wait 2s", "write net.flush"], "arguments": ["--simtime"]}


def test_all_nodes_agree_by_the_packets_own_seconds(simulator, scheme, profile, accounting):
    """The link takes half of the packets into the next second."""
    graph = line(source=each_second(20), ahead="-> PathLink(DELAY 500ms)", scheme=scheme)
    by_node = accounts(simulator, graph, **SLOWLY)
    session = ("s", "d") if profile.traits["multipath"] else PATH
    at_source = {entry.second: count for entry, count in by_node["s"].packets.items()}
    assert sum(at_source.values()) == 20
    assert {START, START + 1} <= at_source.keys() <= {START, START + 1, START + 2}
    for node, previous in zip(PATH, "-sr", strict=True):
        expected = {Entry(session, previous, second): n for second, n in at_source.items()}
        assert by_node[node].packets == expected


def test_a_replayed_packet_counts_once(engine, scheme, accounting):
    """The replays come when their groups have passed."""
    graph = line(ahead="-> twice :: Tee", scheme=scheme)
    graph += "twice[1] -> PathTamper(delay, TIMEOUT 1ms) -> r;"
    steps = ["pause", "wait 20ms", "write net.flush"]
    assert packets(accounts(engine, graph, steps=steps)) == [12, 12, 12]


def test_what_a_node_rejects_is_not_counted(engine, scheme, profile, accounting):
    by_node = accounts(engine, line(ahead="-> PathTamper(payload)", scheme=scheme))
    at_router = 0 if "always" in profile.traits["payload_modes"] else 12
    assert packets(by_node) == [12, at_router, 0]


def test_what_passes_unenforced_is_not_counted(engine):
    graph = line(ahead="-> PathTamper(proof, LIMIT 5)", router=", ENFORCE false")
    assert packets(accounts(engine, graph)) == [12, 7, 7]


def test_a_group_is_one_proof_and_one_loss_costs_it_once(engine):
    by_node = accounts(engine, line(ahead="-> PathTamper(drop, LIMIT 1)", scheme="symphony"))
    assert [sum(account.proofs.values()) for account in by_node.values()] == [3, 2, 2]
    assert packets(by_node) == [12, 8, 8]


def test_a_full_account_forgets_whole_seconds_from_the_oldest_on(simulator):
    graph = line("ACCOUNT true, ACCOUNT_ROWS 10", source=each_second(1000))
    for account in accounts(simulator, graph, **SLOWLY).values():
        seconds = sorted(entry.second for entry in account.packets)
        assert 5 <= len(seconds) <= 10
        assert seconds == list(range(account.since, START + 100))
        assert set(account.packets.values()) == {10}


@pytest.mark.parametrize(
    ("info", "router", "keepers"),
    [("", "", ""), ("", ", ACCOUNT true", "r"), ("ACCOUNT true", ", ACCOUNT false", "sd")],
)
def test_an_elements_own_keyword_goes_first(engine, info, router, keepers):
    readings = run(engine, line(info, router=router), handlers=HANDLERS)
    assert "".join(node for node in PATH if readings.values[f"{node}.account"]) == keepers


def test_it_outlasts_new_keys_and_a_hot_swap(engine):
    steps = ["pause", "write net.rotate"]
    readings = swapped(engine, line(), line(), "", steps=steps, handlers=HANDLERS)
    assert packets(accounts_in(readings)) == [24, 24, 24]


def test_sessions_that_drkey_makes_are_refused(engine):
    with pytest.raises(EngineError, match="ACCOUNT finds sessions as PathForward does"):
        run(engine, line("ACCOUNT true, DRKEY true"))
