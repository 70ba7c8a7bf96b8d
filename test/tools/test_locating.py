"""Locating a fault: seeded cases on real topologies, with an attacker who also lies."""

import random
from dataclasses import replace
from itertools import product

import networkx as nx
import pytest
import topohub

import pathval
from command import FAT_TREE, LINE, call, result
from harness import run, traffic
from pathval.configuration.experiment import Experiment
from pathval.experiments.simulator import simulate
from pathval.experiments.traffic import Traffic
from pathval.experiments.trial import Trial
from pathval.running.accounts import Account, Entry
from pathval.running.engines import choose_engine
from pathval.running.locating import Evidence, locate
from pathval.topology.flows import draw_flows
from pathval.topology.model import Conditions
from pathval.topology.network import line, plan
from pathval.topology.routing import way_round
from profiles import all_profiles

TOPOLOGIES = ["sndlib/geant", "sndlib/germany50", "sndlib/janos-us", "sndlib/cost266"]
TOPOLOGIES += ["topozoo/Abilene", "topozoo/Geant2012", "topozoo/AttMpls", "topozoo/Bics"]
FAULTS = ["drop", "alter", "skip", "detour"]
PROFILES = [profile for profile in all_profiles() if profile.traits["can_account"]]
SYMMETRIC = [profile for profile in PROFILES if not profile.traits["public_key"]]
SIGNED = [profile for profile in PROFILES if profile.traits["public_key"]]


def topology_for(chance):
    data = topohub.get(chance.choice(TOPOLOGIES))
    graph = nx.Graph()
    graph.add_edges_from((edge["source"], edge["target"], edge) for edge in data["edges"])
    return pathval.load(graph)


def routers_with_a_way_round(topology, paths):
    stretches = {
        three for path in paths for three in zip(path[1:], path[2:], path[3:], strict=False)
    }
    return sorted({three[0] for three in stretches if way_round(topology, *three)})


def case(profile, fault, seed):
    """Returns the attacker, if there is a fault, and the outcome."""
    chance = random.Random(f"{profile.scheme} {fault} {seed}")
    candidates = []
    while not candidates:
        topology = topology_for(chance)
        count = 1 if profile.traits["public_key"] else 6
        network = plan(topology, draw_flows(topology, count, chance.getrandbits(32)))
        candidates = routers_with_a_way_round(topology, network.flow_paths)
    attacker = chance.choice(candidates)
    experiment = Experiment(network, profile.scheme, {}, {attacker: fault} if fault else {}, 0.02)
    flow = Traffic(rate=1500, count=3000, length=20, poisson=chance.random() < 0.5)
    trial = Trial(experiment, flow, Conditions(loss=0.001), seed=chance.getrandbits(32))
    return attacker, simulate(trial, choose_engine("miniclick"))


def neighbours_counts(evidence, node):
    """For each entry that the node should have: what its previous hop says, and its next."""
    verified = {name: account.proofs_by_session() for name, account in evidence.accounts.items()}
    for session, (path,) in evidence.sessions.items():
        if node not in path[1:-1]:
            continue
        previous, following = path[path.index(node) - 1], path[path.index(node) + 1]
        for second, sent in verified[previous][session].items():
            yield Entry(session, previous, second), sent, verified[following][session][second]


LIES = {
    "all that it was sent": lambda sent, arrived, chance: sent,
    "all that arrived from it": lambda sent, arrived, chance: arrived,
    "half way": lambda sent, arrived, chance: (sent + arrived) // 2,
    "nothing": lambda sent, arrived, chance: 0,
    "far more": lambda sent, arrived, chance: 10 * sent,
    "now this, now that": lambda sent, arrived, chance: chance.choice((sent, arrived, 2 * sent, 0)),
}


def with_lie(evidence, liar, lie):
    """It also claims that its groups were huge, since those would explain more loss."""
    chance = random.Random(1)
    honest = evidence.accounts[liar]
    account = Account(honest.since, dict(honest.proofs), dict(honest.packets))
    for entry, sent, arrived in neighbours_counts(evidence, liar):
        account.proofs[entry] = lie(sent, arrived, chance)
        account.packets[entry] = 1000 * account.proofs[entry]
    return replace(evidence, accounts={**evidence.accounts, liar: account})


def cases(profiles, faults, seeds):
    """The first seed of a symmetric scheme is quick enough for every run of the tests."""
    every = []
    for profile, fault, seed in product(profiles, faults, range(seeds)):
        marks = [pytest.mark.slow] if seed > 0 or profile.traits["public_key"] else []
        name = f"{profile.scheme}-{fault}-{seed}"
        every.append(pytest.param(profile, fault, seed, marks=marks, id=name))
    return every


@pytest.mark.parametrize(
    ("profile", "fault", "seed"), [*cases(SYMMETRIC, FAULTS, 10), *cases(SIGNED, FAULTS, 1)]
)
def test_every_set_of_suspects_has_the_attacker_whatever_it_claims(profile, fault, seed):
    attacker, outcome = case(profile, fault, seed)
    traits = profile.traits
    verifies = traits["routers_verify"] == "every packet" and "always" in traits["payload_modes"]
    verdicts = {"the truth": outcome.suspects}
    for name, lie in LIES.items():
        verdicts[name] = locate(with_lie(outcome.evidence, attacker, lie))
    amnesia = {**outcome.evidence.accounts, attacker: Account(since=2**32 - 1)}
    verdicts["that it has forgotten"] = locate(replace(outcome.evidence, accounts=amnesia))

    # Nothing but its own count tells of a router that only lets packets pass unmarked.
    can_hide = fault == "skip" and profile.scheme == "mask-trace"
    if can_hide:
        assert verdicts["all that it was sent"] == []
    for claim, sets in verdicts.items():
        assert sets or can_hide, claim
        assert all(attacker in suspects for suspects in sets), (claim, attacker, sets)
        assert not verifies or all(len(suspects) <= 2 for suspects in sets), (claim, sets)


@pytest.mark.parametrize("seeds", [2, pytest.param(25, marks=pytest.mark.slow)])
def test_clean_runs_name_nobody(seeds):
    outcomes = [case(profile, None, seed)[1] for profile in SYMMETRIC for seed in range(seeds)]
    assert all(outcome.total.lost > 0 for outcome in outcomes)
    assert sum(bool(outcome.suspects) for outcome in outcomes) <= len(outcomes) // 100


def suspects_of(topology, options):
    (answer,) = result("run", topology, "--seed=1", *options.split())["runs"]
    return [" ".join(suspects) for suspects in answer["suspects"]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--scheme=opt --alter=r1", ["r1 r2"]),
        ("--scheme=opt --alter=r1 --tune=PAYLOAD=never", ["s r1 r2 r3 d"]),
        ("--scheme=mask --alter=r1", ["s r1 r2 r3 d"]),
        ("--scheme=mask --alter=r3", ["s r1 r2 r3 d"]),
        ("--scheme=mask --drop=r1", ["r1 r2"]),
        ("--scheme=epic --alter=r1", ["s r1 r2 r3 d"]),
        ("--scheme=symphony --drop=r1 --probability=0.05", ["r1 r2"]),
        ("--scheme=opt --drop=s --drop=r3 --probability=0.5", ["s r1", "r3 d"]),
        ("--scheme=opt --replay=r1 --drop=r2 --probability=0.2", ["r2 r3"]),
        ("--scheme=opt --replay=r1", []),
        ("--scheme=mask --alter=s --drop=r1 --probability=0.2", ["r1 r2", "s r1 r2 r3 d"]),
        ("--scheme=opt-retroactive --reorder=r1", []),
        ("--scheme=symphony --delay=0.7s --tune=MAX_AGE=2s", ["r2 r3"]),
        (
            "--scheme=mask --reordering=0.01 --rate=1e7 --count=90000 --tune=WINDOW=200000",
            [],
        ),
        ("--scheme=opt --loss=0.3", []),
        ("--scheme=opt --drop=r1 --tune=ACCOUNT=false", []),
    ],
)
def test_on_a_line(options, expected):
    assert suspects_of(LINE, options) == expected


def test_where_a_session_branches_all_next_hops_are_suspects():
    assert suspects_of(FAT_TREE, "--scheme=opt --skip=core1") == ["agg0 core1"]
    assert suspects_of(FAT_TREE, "--scheme=mask-trace --skip=core1") == ["agg0 core0 core1"]


def evidence_on_a_line(counts, loss=0.001, since=0):
    """`counts` has, for each session, what s, r and d have counted."""
    accounts = {node: Account(since) for node in "rd"}
    sessions = {}
    for number, session_counts in enumerate(counts):
        path = (f"s{number}", "r", "d")
        sessions[path] = [path]
        accounts[path[0]] = Account()
        for node, previous, count in zip(path, ("-", *path), session_counts, strict=False):
            accounts[node].proofs[Entry(path, previous, 5)] = count
            accounts[node].packets[Entry(path, previous, 5)] = count
    return Evidence(sessions, accounts, lambda a, b: loss, routers_verify=True)


def test_a_little_from_each_flow_and_much_from_a_small_one_both_show():
    assert locate(evidence_on_a_line([(1000, 1000, 996)])) == []
    assert locate(evidence_on_a_line([(1000, 1000, 996)] * 50)) == [("r", "d")]
    assert locate(evidence_on_a_line([(10**6, 10**6, 999_000), (50, 50, 30)])) == [("r", "d")]


def test_a_node_that_has_forgotten_is_a_suspect_and_its_neighbour_is_not():
    assert locate(evidence_on_a_line([(1000, 0, 0)])) == [("s0", "r")]
    assert locate(evidence_on_a_line([(1000, 0, 0)], since=6)) == [("r",), ("d",)]
    options = ["--scheme=opt", "--rate=10", "--tune=ACCOUNT_ROWS=4"]
    assert "raise ACCOUNT_ROWS" in call("run", LINE, *options)[2]


def test_a_source_that_understates_its_groups_frames_no_other_link():
    experiment = Experiment(line(3), "symphony", {"GROUP": "32"})
    trial = Trial(experiment, Traffic(count=50000, length=0), Conditions(loss=0.001), seed=1)
    evidence = simulate(trial, choose_engine("miniclick")).evidence
    assert locate(evidence) == []
    evidence.accounts["s"].packets = evidence.accounts["s"].proofs
    assert locate(evidence) == [("s", "r1")]


def test_a_node_can_frame_a_later_link_by_spoiling_its_field():
    """This is a limit that docs/faults.md states: r1 spoils r3's OPV, which r2 cannot check."""
    path = ("s", "r1", "r2", "r3", "d")
    offset = 20 + 48 + 16 * 3
    graph = f"""net :: PathInfo(PATH {" ".join(path)}, ACCOUNT true);
        {traffic(20)} -> s :: PathSource(s) -> r1 :: PathRouter(r1) -> StoreData({offset}, spoilt)
        -> r2 :: PathRouter(r2) -> r3 :: PathRouter(r3) -> d :: PathDestination(d) -> Discard;"""
    readings = run(choose_engine(), graph, handlers=[f"{node}.account" for node in path])
    accounts = {node: Account.parse(readings.values[f"{node}.account"]) for node in path}
    evidence = Evidence({path: [path]}, accounts, lambda a, b: 0, routers_verify=True)
    assert locate(evidence) == [("r2", "r3")]
