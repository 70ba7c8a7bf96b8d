"""The Atomos and SwiftParade references against themselves. Pairings are slow, so few are made."""

import hashlib
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest

from . import atomos, bls, keys, modular, signed, swiftparade
from .routes import Graph
from .test_opt_reference import EPOCH, NOW, PACKETS, SESSION, V4, flip

IDS = {"s": 5, "a": 9, "b": 2, "c": 7, "d": 1}
PATHS = ["s a c d", "s b c d", "s b d"]
DATA = [bytes(V4 / f"packet {number}".encode()) for number in range(3)]
papers = pytest.mark.parametrize("scheme", ["atomos-paper", "swiftparade-paper"])


@cache
def network(scheme, bits=500):
    paths = PATHS if scheme.startswith("swiftparade") else PATHS[:1]
    paths = [keys.Path(SESSION, tuple(path.split())) for path in paths]
    graph = Graph(keys.Keys(ids=IDS, paths=paths), SESSION)
    shared, secrets = {}, {}

    if scheme == "swiftparade-paper":
        g, modulus = 2, (2**127 - 1) * (2**107 - 1)
        shared["modulus", EPOCH, SESSION, None] = modulus.to_bytes(-(-bits // 8), "big")
    else:
        modulus = modular.safe_prime(bits)
        g = modular.least_non_square(modulus)

    for node in graph.before.keys() - {"d"}:
        links = range(len(graph.before[node]) or 1)
        xs = [bytes(18) + hashlib.sha256(f"{node}{link}".encode()).digest()[:14] for link in links]
        if scheme.endswith("-paper"):
            secret = xs[0]
            public = pow(g, int.from_bytes(secret, "big"), modulus).to_bytes(-(-bits // 8), "big")
        else:
            secret, public = b"".join(xs), b"".join(map(bls.public_entry, xs))
        secrets[node] = {("secret", EPOCH, SESSION, IDS[node]): secret}
        shared["public", EPOCH, SESSION, IDS[node]] = public

    return {
        node: keys.Keys(node, scheme, EPOCH, IDS, paths, shared | secrets.get(node, {}), bits=bits)
        for node in graph.before
    }


def module(net):
    return atomos if net["s"].scheme.startswith("atomos") else swiftparade


def send(net, packets=DATA, **options):
    return module(net).source(net["s"], packets, now_ms=NOW, **options)


def along(net, nodes, packets, now_ms=NOW, **options):
    """What becomes of packets that leave the first of the nodes."""
    for previous, node in pairwise(nodes.split()):
        role = module(net).destination if node == "d" else module(net).router
        packets = role(net[node], packets, previous=previous, now_ms=now_ms, **options)
    return packets


def test_route_numbers():
    graph = Graph(network("swiftparade-paper")["d"], SESSION)
    assert [graph.route("d", number) for number in range(graph.routes("d"))] == [
        [("s", 0), ("b", 0), ("d", 0)],
        [("s", 0), ("b", 0), ("c", 0), ("d", 1)],
        [("s", 0), ("a", 0), ("c", 1), ("d", 1)],
    ]


@pytest.mark.parametrize("bits", [500, 600, 768, 1024, 2048])
def test_safe_primes(bits):
    p = modular.safe_prime(bits)
    q, g = p // 2, modular.least_non_square(p)
    assert p.bit_length() == bits
    assert pow(2, q - 1, q) == 1
    assert [pow(a, q, p) for a in range(2, g + 1)] == [1] * (g - 2) + [p - 1]


def test_bits_statement(tmp_path):
    file, statements = tmp_path / "s.keys", [["pathval-keys", "1"], ["bits", "2048"]]
    file.write_text(f"pathval-keys 1\nbits 2048\nend {keys.checksum(statements)}\n")
    assert keys.load(file).bits == 2048


@pytest.mark.parametrize(
    ("scheme", "size"),
    [("atomos", 96), ("atomos-paper", 224), ("swiftparade", 88), ("swiftparade-paper", 424)],
)
def test_header_sizes(scheme, size):
    (sent,) = send(network(scheme, 1024), DATA[:1])
    assert len(sent) - len(DATA[0]) == size


@papers
@pytest.mark.parametrize(("bits", "hash_name"), [(500, "sha256"), (600, "sha3")])
def test_paper_round_trip(scheme, bits, hash_name):
    net, packets = network(scheme, bits), [*PACKETS.values()]
    sent = send(net, packets, sequence=2**32 - 2, hash_name=hash_name)
    for path in net["s"].paths:
        assert along(net, " ".join(path.nodes), sent, hash_name=hash_name) == packets


@papers
def test_only_mutable_bytes_may_change(scheme):
    net = network(scheme)
    (sent,) = send(net, DATA[:1])
    assert {at for at in range(len(sent)) if along(net, "s a", [flip(sent, at)])} == {1, 8, 10, 11}
    assert along(net, "s a", [sent[:size] for size in range(len(sent))]) == []


@papers
def test_wrong_link_stale_and_replayed(scheme):
    net = network(scheme)
    sent = send(net)
    assert along(net, "s c", sent) == along(net, "a c", sent) == []
    assert along(net, "b c", along(net, "s a", sent)) == []
    assert along(net, "s a", sent, now_ms=NOW + 2001) == []
    assert along(net, "s a c d", sent * 2) == DATA


def test_bls_atomos():
    net = network("atomos", 1024)
    (sent,) = send(net, DATA[:1])
    assert along(net, "s a c d", [sent]) == DATA[:1]
    for proof in bls.Proof(net["s"]).empty, bytes(48), b"\x80" + bytes(46) + b"\x04":
        assert along(net, "s a", [sent[: 20 + 44] + proof + sent[20 + 92 :]]) == []


def test_bls_swiftparade_names_the_route():
    net = network("swiftparade", 1024)
    (arriving,) = along(net, "s a c", send(net, DATA[:1]))
    assert arriving[20 + 12 : 20 + 16] == bytes([0, 0, 0, 1])
    other_route = arriving[: 20 + 15] + b"\0" + arriving[20 + 16 :]
    assert along(net, "c d", [other_route]) == []
    assert along(net, "c d", [arriving]) == DATA[:1]


@pytest.mark.parametrize(("version", "size"), [(1, 16), (2, 32)])
def test_how_much_of_the_digest_is_signed(version, size):
    net = network("atomos", 1024)
    held = replace(net["s"], file_version=version)
    (sent,) = atomos.source(held, DATA[:1], now_ms=NOW)
    parsed = signed.Signed.parse(held, sent, bls.G1_SIZE).hashed("sha256")
    assert bls.message(parsed)[60:] == parsed.digest[:size]


def test_possession():
    def holding(entry):
        return keys.Keys(epoch=EPOCH, held={("public", EPOCH, SESSION, 1): entry})

    a, b = bls.public_entry(b"a"), bls.public_entry(b"b")
    assert atomos.check_possession(holding(a))
    assert not atomos.check_possession(holding(a[:96] + b[96:]))
