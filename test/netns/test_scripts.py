"""What a generated script does to its machine. These need no Click."""

import os
import re
import sys

import pytest
from labs import NAME, NEEDS, on, pings
from programs import send_udp, shell, started, udp_arrivals

from command import needs, output
from harness import eventually
from pathval.deployment import namespaces

pytestmark = [*NEEDS, needs("ethtool")]

TOPOLOGY = """version = 2
links = ["g d", "g k", "k e"]
flow = [{from = "g", to = "d"}, {from = "d", to = "e"}]
link = [{between = "g k", udp = {g = "192.0.2.1", k = "192.0.2.2"}}]
node.g = {addresses = ["10.0.1.1/24", "fd00:1::1/64"], inspect = %s}
node.d = {addresses = ["10.0.2.1/24", "fd00:2::1/64"]}
"""
WIRES = '{out = "wire0", in = "wire1"}'
LAN, FAR = ("10.0.1.2", "fd00:1::2"), ("10.0.2.2", "fd00:2::2")

# g is a gateway that exists already, with a LAN, an uplink, and spare devices.
ADDRESSES = {
    ("g", "lan"): "10.0.1.1/24 fd00:1::1/64",
    ("lan", "g"): "10.0.1.2/24 fd00:1::2/64",
    ("g", "world"): "192.0.2.1/24 2001:db8::1/64",
    ("world", "g"): "192.0.2.2/24 2001:db8::2/64",
}
ROUTERS = {
    "lan": "10.0.1.1 fd00:1::1",
    "g": "192.0.2.2 2001:db8::2",
    "world": "192.0.2.1 2001:db8::1",
}
STATE = """ip -d link show up | grep -v altname; ip -br link; ip -br address | grep -v fe80
    for family in -4 -6; do ip $family rule; ip $family route show table all | sort; done
    nft list ruleset; ethtool -k wire1; grep -r . /proc/sys/net/ipv[46]/conf 2>/dev/null || true"""


def namespace(machine):
    return f"pathval.{NAME}.{machine}"


@pytest.fixture
def machines():
    try:
        namespaces.ip(f"netns add {namespace(machine)}" for machine in ROUTERS)
        for machine in ROUTERS:
            shell(machine, "echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad; ip link set lo up")
        for other in ("lan", "world"):
            shell("g", f"ip link add {other} type veth peer g netns {namespace(other)}")
        for spare in ("pv0", "wire0", "wire1"):
            shell(
                "g",
                f"ip link add {spare} mtu 1450 type veth peer {spare} netns {namespace('world')}",
            )
        shell("g", "ethtool -K wire1 gro on; echo 1 >/proc/sys/net/ipv4/ip_forward")
        shell("g", "echo 1 >/proc/sys/net/ipv6/conf/all/forwarding")
        for (machine, device), addresses in ADDRESSES.items():
            shell(machine, f"ip link set dev {device} up")
            shell(machine, f"for a in {addresses}; do ip address add $a dev {device}; done")
        for machine, routers in ROUTERS.items():
            shell(machine, f"for r in {routers}; do ip route add default via $r; done")
        shell("world", f"for a in {' '.join(FAR)}; do ip address add $a dev lo; done")
        yield
    finally:
        namespaces.remove([namespace(machine) for machine in ROUTERS])


def script_of_g(folder, inspect='"kernel"', topology=TOPOLOGY):
    (folder / "net.toml").write_text(topology % inspect)
    output("generate", folder / "net.toml", "--scheme=opt", "--out", folder / "my net")
    return folder / "my net" / "nodes" / "g.sh"


def succeeds(*command):
    done = on("g", *command)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("inspect", ['"kernel"', WIRES])
def test_all_is_undone_after_any_number_of_starts(machines, tmp_path, inspect):
    script = script_of_g(tmp_path, inspect)
    shell("g", "ip route add 10.0.2.0/24 via 192.0.2.2; ip route add fd00:2::/64 via 2001:db8::2")
    before = shell("g", STATE)
    for _ in range(2):
        succeeds(script, "--set-up")
    assert "NOARP" in shell("g", "ip link show pv0")
    assert ("generic-receive-offload: off" in shell("g", "ethtool -k wire1")) == (inspect == WIRES)
    succeeds(script, "--undo")
    assert shell("g", STATE) == before
    assert "has set up nothing" in on("g", script, "--undo").stderr


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ("ip address add 198.51.100.1/24 dev pv0", "pv0 has an address"),
        ("ip address add 2001:db8:5::1/64 dev wire1", "wire1 has an address"),
        ("ip link set pv0 up; ip route add 198.51.100.0/24 dev pv0", "pv0 has a route"),
        ("ip link add br0 type bridge; ip link set pv0 master br0", "pv0 has a bridge"),
        ("ip link add pv1 type bridge", "pv1 exists"),
        ("ip link add pathval0 type bridge", "pathval0 exists"),
        (
            "ip tuntap add pathval0 mode tun; ip link set pathval0 alias 'pathval d'",
            "pathval0 is in use by 'pathval d'",
        ),
        ("ip link add pv1 type bridge; ip link set pv1 alias 'pathval k'", "pv1 exists"),
        ("ip address delete 192.0.2.1/24 dev world", "lacks its tunnel's address 192.0.2.1"),
        ("ip link delete pv0", "there is no device pv0 for the link to d"),
    ],
)
def test_a_device_in_use_is_refused_and_nothing_changes(machines, tmp_path, use, message):
    script = script_of_g(tmp_path, WIRES)
    shell("g", use)
    before = shell("g", STATE)
    refusal = on("g", script, "--set-up")
    assert (refusal.returncode, message in refusal.stderr) == (1, True), refusal.stderr
    assert shell("g", STATE) == before


def test_undo_passes_over_what_has_gone_and_reports_what_fails(machines, tmp_path):
    script = script_of_g(tmp_path)
    succeeds(script, "--set-up")
    shell("g", "ip link delete pv0; ip link delete pathval0; ip link delete pathval-in")
    (tmp_path / "nft").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "nft").chmod(0o755)
    failure = on("g", "env", f"PATH={tmp_path}:{os.environ['PATH']}", script, "--undo")
    assert (failure.returncode, "try again" in failure.stderr) == (1, True)
    assert "pv1" not in shell("g", "ip link show")
    succeeds(script, "--undo")
    assert shell("g", "nft list tables") == ""


@pytest.mark.parametrize(
    ("old", "new", "command", "warnings"),
    [
        ("10.0.1.1/24", "10.0.1.1", "true", ["10.0.1.0/24, on lan, is not among g's"]),
        ("fd00:1::1/64", "fd00:7::1/64", "true", ["fd00:1::/64, on lan, is not among g's"]),
        ("10.0.1.1/24", "10.0.1.1/23", "true", []),
        ("inspect =", 'lan = ["lan", "lan9"], inspect =', "true", ["there is no device lan9"]),
        (
            "inspect =",
            'lan = "lan", inspect =',
            "echo 0 >/proc/sys/net/ipv4/ip_forward",
            ["until net.ipv4.ip_forward is 1"],
        ),
    ],
)
def test_a_likely_mistake_gets_a_warning(machines, tmp_path, old, new, command, warnings):
    shell("g", command)
    done = on("g", script_of_g(tmp_path, topology=TOPOLOGY.replace(old, new)), "--set-up")
    assert done.returncode == 0
    for warning, line in zip(warnings, done.stderr.splitlines(), strict=True):
        assert warning in line


def test_help_and_a_missing_click_change_nothing(machines, tmp_path):
    script = script_of_g(tmp_path)
    before = shell("g", STATE)
    assert "--undo" in on("g", script, "--help").stdout
    assert "name it in CLICK" in on("g", "env", "CLICK=/nowhere/click", script).stderr
    assert shell("g", STATE) == before


def test_a_port_in_use_is_named_and_the_rest_can_be_undone(machines, tmp_path):
    script = script_of_g(tmp_path)
    before = shell("g", STATE)
    hold = (
        "import socket; s = socket.socket(type=2); s.bind(('', 4789)); print(flush=True); input()"
    )
    with started("g", sys.executable, "-c", hold):
        message = on("g", script, "--set-up").stderr
    assert "the UDP port 4789" in message and "--undo takes that back" in message
    succeeds(script, "--undo")
    assert shell("g", STATE) == before


def test_a_running_node_is_neither_started_again_nor_undone(machines, tmp_path):
    script = script_of_g(tmp_path)
    click = tmp_path / "click"
    click.write_text(f'#!/bin/sh\n"{script}" --undo\n')
    click.chmod(0o755)
    assert "g is running" in on("g", "env", f"CLICK={click}", script).stderr
    assert "pathval_g" in shell("g", "nft list tables")


def exchange():
    """Returns how many plain packets have reached the LAN, and the far site, so far."""
    for near, far in zip(LAN, FAR, strict=True):
        send_udp("lan", near, far)
        send_udp("world", far, near)
    return udp_arrivals("lan"), udp_arrivals("world")


@pytest.mark.parametrize("mishap", ["true", "ip link delete pathval0", "ip link set pathval0 down"])
def test_a_gateway_is_closed_without_click(machines, tmp_path, mishap):
    assert exchange() == (2, 2)
    succeeds(script_of_g(tmp_path), "--set-up")
    shell("g", mishap)
    assert exchange() == (2, 2)
    send_udp("lan", LAN[0], "192.0.2.2")
    assert udp_arrivals("world") == 3


def test_the_rules_alone_close_it_even_with_nat_and_without_its_devices(machines, tmp_path):
    shell("g", "ip link delete pv0")
    succeeds("sh", "-c", f"'{script_of_g(tmp_path)}' --rules | nft -f -")
    nat = """nft add table inet nat
        nft add chain inet nat out '{ type nat hook postrouting priority srcnat; }'
        nft add rule inet nat out oifname world masquerade
        nft add chain inet nat in '{ type nat hook prerouting priority dstnat; }'
        nft add rule inet nat in ip daddr 192.0.2.1 dnat ip to 10.0.1.2"""
    shell("g", nat)
    send_udp("world", FAR[0], "192.0.2.1")
    assert exchange() == (0, 0)
    send_udp("world", "192.0.2.2", "192.0.2.1")
    assert udp_arrivals("lan") == 1


def test_an_address_on_a_link_lets_no_neighbour_in(machines, tmp_path):
    succeeds(script_of_g(tmp_path), "--set-up")
    shell("g", "ip address add 198.51.100.1/24 dev pv0; ip link set pv0 arp on")
    neighbour = """ip link set pv0 up; ip address add 198.51.100.2/24 dev pv0
        ip route add 10.0.1.2 via 198.51.100.1"""
    shell("world", neighbour)
    send_udp("world", "198.51.100.2", LAN[0])
    assert udp_arrivals("lan") == 0
    shell("g", "nft delete table inet pathval_g")
    send_udp("world", "198.51.100.2", LAN[0])
    assert udp_arrivals("lan") == 1


def posers_dropped():
    rules = shell("g", "nft list chain inet pathval_g entering")
    return sum(int(count) for count in re.findall(r"oif missing counter packets (\d+)", rules))


@pytest.mark.parametrize("lan_is_down", [False, True])
def test_the_uplink_cannot_pose_as_the_lan(machines, tmp_path, lan_is_down):
    succeeds(script_of_g(tmp_path), "--set-up")
    shell("g", f"ip link set lan {'down' if lan_is_down else 'up'}")
    for near, far in zip(LAN, ("10.0.2.3", "fd00:2::3"), strict=True):
        send_udp("world", near, far)
    eventually(lambda: posers_dropped() == 2)


def test_nor_can_it_by_a_port_that_a_nat_forwards_to_the_far_site(machines, tmp_path):
    succeeds(script_of_g(tmp_path), "--set-up")
    nat = """nft add table ip nat
        nft add chain ip nat in '{ type nat hook prerouting priority dstnat; }'
        nft add rule ip nat in ip daddr 192.0.2.1 dnat to 10.0.2.3"""
    shell("g", nat)
    send_udp("world", LAN[0], "192.0.2.1")
    eventually(lambda: posers_dropped() == 1)


INSIDE_A_SITE = """version = 2
flow = [{from = "s", to = "d"}]
links = ["g d"]
link = [{between = "s g", udp = {s = "10.0.1.2", g = "10.0.1.1"}}]
node.s = {addresses = ["10.0.1.2/24", "fd00:1::2/64"]}
node.d = {addresses = ["10.0.2.1/24", "fd00:2::1/64"]}
node.g = {inspect = %s, devices = {d = "pv0"}}
"""


@pytest.mark.parametrize("version", [0, 1], ids=["ipv4", "ipv6"])
def test_a_firewall_inside_a_site_goes_on_with_its_other_work(machines, tmp_path, version):
    def error_from_pinging(address):
        return "From" in on("lan", "ping", "-nc1", "-W2", "-t1", address).stdout

    succeeds(script_of_g(tmp_path, topology=INSIDE_A_SITE), "--set-up")
    own, stranger = ("10.0.1.1", "fd00:1::1")[version], ("192.0.2.2", "2001:db8::2")[version]
    assert pings("lan", own) and pings("lan", stranger)
    assert error_from_pinging(stranger)
    assert exchange() == (0, 0)

    send_udp("lan", LAN[version], own)
    unreachables = ("IcmpInDestUnreachs", "Icmp6InDestUnreachs")[version]
    eventually(lambda: unreachables in shell("lan", f"nstat -as {unreachables}"))
