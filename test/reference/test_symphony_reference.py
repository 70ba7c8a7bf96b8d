"""The Symphony reference against itself, on the path s, r1, r2, d."""

import hashlib
from dataclasses import replace

import pytest

from . import keys, symphony
from .test_opt_reference import EPOCH, NODES, NOW, PACKETS, SESSION, V4, every_packet, flip

DATA = [bytes(V4 / f"packet {number}".encode()) for number in range(8)]
both = pytest.mark.parametrize("scheme", ["symphony", "symphony-pr"])


def network(scheme, version=2):
    def secret(*names):
        return hashlib.sha256(repr(names).encode()).digest()[:16]

    net = {}
    for i, node in enumerate(NODES):
        later = range(i + 1, len(NODES))
        held = {
            "down": [secret(i, other) for other in later],
            "up": [secret(other, i) for other in range(i)],
            "onion": [secret(other) for other in ([i] if i else later)],
        }
        if scheme == "symphony":
            held = {"up": held["up"][:1]} if i else {"down": held["down"]}
        net[node] = keys.Keys(
            node,
            scheme,
            EPOCH,
            paths=[keys.Path(SESSION, tuple(NODES))],
            held={(kind, EPOCH, SESSION, None): b"".join(held[kind]) for kind in held},
            file_version=version,
        )
    return net


def send(net, packets=DATA, **options):
    return symphony.source(net["s"], packets, now_ms=NOW, **options)


def through(net, nodes, packets, now_ms=NOW, **options):
    for node in nodes.split():
        role = symphony.destination if node == "d" else symphony.router
        previous = NODES[NODES.index(node) - 1]
        packets = role(net[node], packets, previous=previous, now_ms=now_ms, **options)
    return packets


@both
@pytest.mark.parametrize("group", [1, 3, 7, 16])
@pytest.mark.parametrize("hash_name", ["sha256", "sha3"])
def test_round_trip(scheme, group, hash_name):
    net, packets = network(scheme), [*PACKETS.values()] * 5
    sent = send(net, packets, group=group, sequence=2**32 - 2, hash_name=hash_name)
    assert through(net, "r1 r2 d", sent, hash_name=hash_name) == packets


@pytest.mark.parametrize(("scheme", "sizes"), [("symphony", [48, 40]), ("symphony-pr", [120, 120])])
def test_header_sizes(scheme, sizes):
    assert [len(packet) - len(DATA[0]) for packet in send(network(scheme))[:2]] == sizes


@both
@every_packet
def test_truncated(scheme, packet):
    net = network(scheme)
    (sent,) = send(net, [packet])
    assert through(net, "r1", [sent[:size] for size in range(len(sent))]) == []


@pytest.mark.parametrize(("scheme", "used"), [("symphony", 62), ("symphony-pr", 132)])
def test_only_mutable_bytes_and_padding_may_change(scheme, used):
    net = network(scheme)
    a, b, c = send(net, DATA[:3])
    passed = {at for at in range(len(b)) if len(through(net, "r1 r2 d", [a, flip(b, at), c])) == 3}
    assert passed == {1, 8, 10, 11, *range(20 + used, 20 + len(b) - len(DATA[1]))}


@both
def test_order_and_loss(scheme):
    net = network(scheme)
    sent = send(net, group=2)
    out = through(net, "r1 r2 d", [sent[at] for at in (6, 3, 0, 5, 4, 2)])
    expected = [4, 5, 2, 3] + ([6, 0] if scheme == "symphony-pr" else [])
    assert out == [DATA[at] for at in expected]


@both
def test_wrong_link_stale_and_replayed(scheme):
    net = network(scheme)
    sent = send(net)
    assert symphony.router(net["r1"], sent, previous="r2", now_ms=NOW) == []
    assert through(net, "r1", sent, now_ms=NOW + 2001) == []
    assert through(net, "r1 r2 d", sent * 2) == DATA


def test_reaggregated_twice():
    net = network("symphony-pr")
    out = through(net, "r2", through(net, "r1", send(net)[1:])[:-1])
    assert {(packet[20 + 27], packet[20 + 113]) for packet in out} == {(2, 0b01111110)}
    assert through(net, "d", out[::-1]) == DATA[1:-1][::-1]


@pytest.mark.parametrize(("version", "leaving_r2"), [(1, 8), (2, 7)])
def test_reaggregation_does_not_hide_a_changed_payload(version, leaving_r2):
    net = network("symphony-pr", version)
    first, *rest = send(net)
    out = through(net, "r2", symphony.reaggregate(net["r1"], [flip(first, -1), *rest]))
    assert len(out) == leaving_r2
    assert through(net, "d", out) == DATA[1:]


@pytest.mark.parametrize(("version", "delivered"), [(1, []), (2, DATA[1:])])
def test_what_a_changed_payload_costs_its_group(version, delivered):
    net = network("symphony-pr", version)
    first, *rest = send(net)
    assert through(net, "r1 r2 d", [flip(first, -1), *rest]) == delivered


def test_epsilon_shows_a_changed_payload_with_its_own_digest():
    net = network("symphony-pr")
    first, *rest = send(net)
    changed = symphony.Member.parse(net["r1"], flip(first, -1))
    changed = replace(changed, own_digest=symphony.digest(changed, "sha256")[:16])
    out = through(net, "r2", symphony.reaggregate(net["r1"], [bytes(changed), *rest]))
    assert len(out) == len(DATA)
    assert through(net, "d", out) == DATA[1:]


@pytest.mark.parametrize(("version", "is_bound"), [(1, False), (2, True)])
def test_a_layer_of_epsilon_is_bound_to_its_packet(version, is_bound):
    net = network("symphony-pr", version)
    first, second = (symphony.Member.parse(net["r1"], data) for data in send(net)[:2])
    onion_key = net["r1"].key("onion", EPOCH, SESSION)
    in_its_own = symphony.unwrap(onion_key, first)
    in_another = symphony.unwrap(onion_key, replace(second, epsilon=first.epsilon))
    assert (in_its_own != in_another) == is_bound


@pytest.mark.parametrize("version", [1, 2])
def test_only_epsilon_shows_a_skipped_router(version):
    net = network("symphony-pr", version)
    reaggregated = symphony.reaggregate(net["r1"], send(net))
    pretended = symphony.pretend_to_pass(net["r1"], reaggregated)
    for fake, real in zip(pretended, through(net, "r2", reaggregated), strict=True):
        assert fake[: 20 + 96] + fake[20 + 112 :] == real[: 20 + 96] + real[20 + 112 :]
    assert through(net, "d", pretended) == []
