"""OPT's variants, EPIC and ICING against themselves, on the path s, r1, r2, d."""

import hashlib
from dataclasses import replace
from functools import partial

import pytest

from . import epic, icing, keys, opt, wire
from .crypto import aes, cmac
from .test_opt_reference import EPOCH, NODES, NOW, PACKETS, SESSION, every_packet, flip

IDS = {node: number for number, node in enumerate(NODES, 1)}
PACKET = PACKETS["ipv4"]
SIZES = {
    "opt-origin": 96,
    "opt-pathtrace": 64,
    "opt-retroactive": 96,
    "opt-extended": 144,
    "epic": 64,
    "icing": 184,
}
every_scheme = pytest.mark.parametrize("scheme", SIZES)


def secret(*names):
    return hashlib.sha256(repr(names).encode()).digest()[:16]


def node_id(node):
    return IDS[node].to_bytes(4, "big")


def opt_keys(scheme, node):
    if node in ("r1", "r2"):
        return {(kind, None, None): secret(kind, node) for kind in ("sv", "svd")}
    if scheme == "opt-retroactive":
        other = IDS["d" if node == "s" else "s"]
        return {("svh", None, None): secret("sv", node), ("host", None, other): secret("host")}
    hops = [aes(secret("sv", later), SESSION) for later in NODES[1:]]
    if (scheme, node) == ("opt-extended", "d"):
        session_d = hashlib.sha256(SESSION).digest()[:16]
        hops[:-1] = [aes(secret("svd", router), session_d) for router in NODES[1:-1]]
    return {("hops", SESSION, None): b"".join(hops)}


def epic_keys(scheme, node, version=2):
    host = {("host", SESSION, None): secret("host")} if node in ("s", "d") else {}
    if node != "s":
        return host | {(kind, None, None): secret(kind, node) for kind in ("hk", "sv")}
    sigmas, hops = [bytes(16)], []
    for i, later in enumerate(NODES[1:], 1):
        incoming = node_id(NODES[i - 1]) + sigmas[-1][:2] + bytes([i])
        following = bytes(4) if later == "d" else node_id(NODES[i + 1])
        if version == 1:
            block = SESSION[:8] + incoming + bytes([0])
        else:
            block = SESSION[:4] + following + incoming + bytes([2])
        sigmas.append(aes(secret("hk", later), block))
        hops.append(aes(aes(secret("sv", later), node_id("s") + bytes(12)), SESSION))
    lists = {"sigma": sigmas[1:], "hops": hops}
    return host | {(kind, SESSION, None): b"".join(lists[kind]) for kind in lists}


def icing_keys(scheme, node):
    others = [other for other in NODES if other != node]
    pairs = {("pair", None, IDS[other]): secret(*sorted([node, other])) for other in others}
    if node != "s":
        return pairs | {("consent", None, None): secret("consent", node)}
    path = SESSION + b"".join(bytes(16) + node_id(each) + bytes(4) for each in NODES)
    pocs = [cmac(secret("consent", later), path) for later in others]
    return pairs | {("poc", SESSION, None): b"".join(pocs)}


def network(scheme, version=2):
    held = {"epic": partial(epic_keys, version=version), "icing": icing_keys}.get(scheme, opt_keys)
    return {
        node: keys.Keys(
            node,
            scheme,
            EPOCH,
            IDS,
            [keys.Path(SESSION, tuple(NODES))],
            {(kind, EPOCH, *names): key for (kind, *names), key in held(scheme, node).items()},
            file_version=version,
        )
        for node in NODES
    }


def module(net):
    return {"epic": epic, "icing": icing}.get(net["s"].scheme, opt)


def send(net, packet=PACKET, **options):
    return module(net).source(net["s"], [packet], now_ms=NOW, **options)[0]


def through(net, nodes, packets, now_ms=NOW, **options):
    for node in nodes.split():
        role = module(net).destination if node == "d" else module(net).router
        previous = NODES[NODES.index(node) - 1]
        packets = role(net[node], packets, previous=previous, now_ms=now_ms, **options)
    return packets


def skipping_r2(net):
    """A packet as it leaves r1, but with hop 3."""
    (packet,) = through(net, "r1", [send(net)])
    return flip(packet, 23)


@every_scheme
@every_packet
@pytest.mark.parametrize("hash_name", ["sha256", "sha3"])
def test_round_trip(scheme, packet, hash_name):
    net = network(scheme)
    sent = send(net, packet, hash_name=hash_name)
    assert len(sent) == len(packet) + SIZES[scheme]
    assert through(net, "r1 r2 d", [sent], hash_name=hash_name) == [packet]


@pytest.mark.parametrize(("field", "size"), [(1, 56), (2, 56), (5, 64), (8, 72)])
def test_origin_field(field, size):
    net = network("opt-origin")
    sent = send(net, field=field)
    assert len(sent) == len(PACKET) + size
    assert through(net, "r1 r2 d", [sent], field=field) == [PACKET]
    assert through(net, "r1", [sent]) == []


@every_scheme
def test_only_mutable_and_unchecked_bytes_may_change(scheme):
    net = network(scheme)
    sent = send(net)
    passed = {at for at in range(len(sent)) if through(net, "r1 r2 d", [flip(sent, at)])}
    unchecked = {"opt-retroactive": range(48, 64), "icing": range(178, 184)}.get(scheme, [])
    assert passed == {1, 8, 10, 11, *(20 + at for at in unchecked)}


@every_scheme
def test_any_header_length_and_hop_is_safe(scheme):
    net = network(scheme)
    sent = send(net, PACKETS["ipv6 options"])
    cut = [sent[:size] for size in range(len(sent))]
    sent = send(net)
    changed = [
        sent[:21] + bytes([length, sent[22], hop]) + sent[24:]
        for length in range(25)
        for hop in (0, 1, 2, 3, 4, 62, 63)
    ]
    assert through(net, "r1 r2 d", cut + changed) == [PACKET]
    assert through(net, "d", cut) == []


@every_scheme
def test_wrong_link_stale_and_replayed(scheme):
    net = network(scheme)
    arriving = through(net, "r1 r2", [send(net)])
    assert module(net).destination(net["d"], arriving, previous="r1", now_ms=NOW) == []
    assert through(net, "r1", [send(net)], now_ms=NOW + 2001) == []
    assert through(net, "d", arriving, now_ms=NOW + 2001) == []
    assert through(net, "d", arriving * 2) == [PACKET]


@every_scheme
def test_skipped_router(scheme):
    net = network(scheme)
    unnoticed = scheme in ("opt-origin", "opt-retroactive")
    assert through(net, "d", [skipping_r2(net)]) == ([PACKET] if unnoticed else [])


@pytest.mark.parametrize("scheme", ["opt-pathtrace", "opt-extended"])
def test_confirmation(scheme):
    net = network(scheme)
    (arriving,) = through(net, "r1 r2", [send(net)])
    assert opt.check_confirmation(net["s"], opt.confirm(net["d"], arriving))
    assert not opt.check_confirmation(net["s"], opt.confirm(net["d"], skipping_r2(net)))


@every_packet
def test_epic_confirmation(packet):
    net = network("epic")
    (arriving,) = through(net, "r1 r2", [send(net, packet)])
    message = epic.confirm(net["d"], arriving)
    assert len(wire.Packet.parse(message).body) == 40 + 4 + 1 + 5 * 3 + 16
    assert epic.check_confirmation(net["s"], message)
    assert not epic.check_confirmation(net["s"], flip(message, -1))
    assert not epic.check_confirmation(net["s"], epic.confirm(net["d"], skipping_r2(net)))


def test_epic_has_no_confirmation_in_version_1():
    net = network("epic", version=1)
    (arriving,) = through(net, "r1 r2", [send(net)])
    with pytest.raises(wire.Rejected, match="no confirmation"):
        epic.confirm(net["d"], arriving)


@pytest.mark.parametrize(("version", "passed"), [(1, 1), (2, 0)])
def test_an_epic_router_checks_the_length_and_the_next_node(version, passed):
    net = network("epic", version)
    sent = wire.Packet.parse(send(net))
    longer = sent.carrying(sent.protocol, sent.body + b"more")
    assert len(through(net, "r1", [bytes(longer)])) == passed

    net["r1"] = replace(net["r1"], paths=[keys.Path(SESSION, ("s", "r1", "d"))])
    assert len(through(net, "r1", [bytes(sent)])) == passed


def test_audit():
    net = network("opt-retroactive")
    routers = [net["r1"], net["r2"]]
    (arriving,) = through(net, "r1 r2", [send(net)])
    assert opt.audit(routers, net["d"], arriving)
    assert not opt.audit(routers[::-1], net["d"], arriving)
    assert not opt.audit(routers, net["d"], skipping_r2(net))
    assert not opt.audit(routers, net["d"], arriving[:60])
