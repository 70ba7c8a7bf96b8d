"""Which wire version a node sends and takes, and what that changes in every scheme."""

import importlib
from dataclasses import replace

import pytest

from . import keys, opt, wire
from . import test_mask_reference as masks
from . import test_signed_reference as signatures
from . import test_symphony_reference as symphonies
from . import test_variants_reference as variants
from .test_opt_reference import EPOCH, NOW, PACKETS, flip

# The BLS schemes share their nodes with the -paper ones, and pairings are slow.
SCHEMES = [
    "opt",
    *variants.SIZES,
    "symphony",
    "symphony-pr",
    "mask",
    "mask-selected",
    "mask-trace",
    "atomos-paper",
    "swiftparade-paper",
]
every_scheme = pytest.mark.parametrize("scheme", SCHEMES)
PACKET = PACKETS["ipv4"]


class Line:
    """The nodes of a scheme's first path, by position. `changes` go into each node's keys."""

    def __init__(self, scheme, version=2, **changes):
        family = scheme.split("-")[0]
        if family == "symphony":
            net = symphonies.network(scheme)
        elif family == "mask":
            net = masks.network(scheme)
        elif family in ("atomos", "swiftparade"):
            net = signatures.network(scheme)
        else:
            net = variants.network(scheme, version)
        self.module = importlib.import_module(f".{family}", __package__)
        names = net["s"].paths[0].nodes
        self.keys = [replace(net[name], file_version=version, **changes) for name in names]

    def send(self, packets, **options):
        return self.module.source(self.keys[0], packets, now_ms=NOW, **options)

    def at(self, i, packets, **options):
        role = self.module.destination if self.keys[i].node == "d" else self.module.router
        return role(self.keys[i], packets, previous=self.keys[i - 1].node, now_ms=NOW, **options)

    def route(self, packets, **options):
        return self.at(2, self.at(1, packets, **options), **options)

    def deliver(self, packets, **options):
        return self.at(3, self.route(packets, **options), **options)


def version_of(packet):
    return wire.Packet.parse(packet).body[2] >> 1 & 3


def load(folder, lines):
    checksum = keys.checksum([line.split() for line in lines])
    (folder / "node.keys").write_text("\n".join([*lines, f"end {checksum}"]))
    return keys.load(folder / "node.keys")


@pytest.mark.parametrize(
    ("lines", "sent", "taken"),
    [
        (["pathval-keys 1"], [1, 1, 1], [{1}, {1}, {1, 2}]),
        (["pathval-keys 2", "wire 2 0"], [2, 2, 2], [{2}, {2}, {2}]),
        (["pathval-keys 2", "wire 2 5"], [1, 2, 2], [{1}, {2}, {2}]),
    ],
)
def test_versions_of_the_three_epochs(tmp_path, lines, sent, taken):
    held, epochs = load(tmp_path, [*lines, "epoch 5"]), (4, 5, 6)
    assert [held.wire_version(epoch) for epoch in epochs] == sent
    assert [{v for v in range(4) if held.takes(v, epoch)} for epoch in epochs] == taken


@pytest.mark.parametrize(
    "lines", [["pathval-keys 1", "wire 2 0"], ["pathval-keys 2"], ["pathval-keys 2", "wire 3 0"]]
)
def test_a_wire_statement_that_does_not_fit_the_file(tmp_path, lines):
    with pytest.raises(ValueError, match="'wire' statement"):
        load(tmp_path, lines)


@every_scheme
@pytest.mark.parametrize(("version", "other"), [(1, 2), (2, 1)])
def test_a_node_takes_only_the_version_of_the_epoch(scheme, version, other):
    line = Line(scheme, version)
    sent = line.send([PACKET])
    assert version_of(sent[0]) == version
    assert line.deliver(sent) == [PACKET]
    assert Line(scheme, other).at(1, sent) == []
    assert Line(scheme, other).at(3, line.route(sent)) == []


@every_scheme
@pytest.mark.parametrize("version", [1, 2])
def test_a_version_1_file_takes_both_versions_in_its_next_epoch(scheme, version):
    behind = Line(scheme, 1, epoch=EPOCH - 1)
    assert behind.deliver(Line(scheme, version).send([PACKET])) == [PACKET]


@every_scheme
@pytest.mark.parametrize(("version", "other"), [(1, 2), (2, 1)])
def test_the_version_field_cannot_change(scheme, version, other):
    behind = Line(scheme, 1, epoch=EPOCH - 1)
    (arriving,) = behind.route(Line(scheme, version).send([PACKET]))
    changed = arriving[:22] + bytes([arriving[22] ^ 0b110]) + arriving[23:]
    assert version_of(changed) == other
    assert behind.at(3, [changed]) == []


@every_scheme
@pytest.mark.parametrize(("version", "delivered"), [(1, 0), (2, 1)])
def test_the_df_bit_and_the_flow_label_may_change_in_version_2(scheme, version, delivered):
    line = Line(scheme, version)
    (ipv4,) = line.send([PACKET])
    assert len(line.deliver([ipv4[:6] + b"\x40" + ipv4[7:]])) == delivered
    assert line.deliver([ipv4[:6] + b"\x20" + ipv4[7:]]) == []  # More Fragments
    (ipv6,) = line.send([PACKETS["ipv6"]])
    assert len(line.deliver([flip(ipv6, 3)])) == delivered


@pytest.mark.parametrize("version", [1, 2])
def test_a_confirmation_has_the_version_of_its_packet(version):
    line, behind = Line("opt", version), Line("opt", 1, epoch=EPOCH - 1)
    message = opt.confirm(behind.keys[3], *behind.route(line.send([PACKET])))
    assert version_of(message) == version
    assert opt.check_confirmation(line.keys[0], message)


def test_a_source_refuses_a_confirmation_of_another_version():
    old = Line("opt", 1)
    message = opt.confirm(old.keys[3], *old.route(old.send([PACKET])))
    assert not opt.check_confirmation(Line("opt", 2).keys[0], message)
