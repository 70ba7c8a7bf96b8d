"""Links that are no plain cables: tunnels, devices without Ethernet, and plain IP routers."""

import os
import re
import signal
import sys

import pytest
from labs import NAME, NEEDS, ask, lab, on, pings, stats, stop
from programs import downloads, send_frames, send_udp, shell, started, udp_arrivals, web_server
from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Ether
from scapy.layers.vxlan import VXLAN

from command import every_click
from harness import DEFAULT_SCHEME, ROOT, SCHEMES, eventually

pytestmark = NEEDS

PARTIAL = ROOT / "conf" / "topologies" / "partial.toml"
D = ("10.0.2.1", "fd00:2::1")
D_LAN = ("10.0.2.2", "fd00:2::2")
IPV4_TUNNEL = 'udp = { s = "192.0.2.1", r = "198.51.100.1:5000" }'
IPV6_TUNNEL = 'udp = { s = "2001:db8::1", r = "[2001:db8:1::1]:5000" }'


def line_with(folder, link, more=""):
    text = f"""version = 2
        links = ["s r d"]
        [[flow]]
        from = "s"
        to = "d"
        [[link]]
        between = "s r"
        {link}
        {more}"""
    (folder / "line.toml").write_text(text)
    return folder / "line.toml"


@every_click
@pytest.mark.parametrize("nat", ["", "nat = { r = 4789 }", "nat = { s = 1000, r = 2000 }"])
@pytest.mark.parametrize("tunnel", [IPV4_TUNNEL, IPV6_TUNNEL], ids=["ipv4", "ipv6"])
def test_a_tunnel_crosses_routers_and_nat(engine, tunnel, nat, file):
    topology = line_with(file.parent, f"{tunnel}\n{nat}")
    with lab(engine, "opt", topology=topology), web_server("d", file.parent):
        assert all(downloads("s", address, file) for address in D)
        assert ask("stats")["rejected"] == 0


@every_click
def test_a_tunnel_crosses_a_firewall_that_admits_only_answers(engine, tmp_path):
    rules = """nft add table inet t
        nft add chain inet t c '{ type filter hook forward priority 0; policy drop; }'
        nft add rule inet t c iifname near accept
        nft add rule inet t c ct state established accept"""
    with lab(engine, "opt", topology=line_with(tmp_path, IPV4_TUNNEL)):
        shell("s:r", rules)
        assert not pings("d", "10.0.1.1", "-W0.3")
        assert pings("s", D[0]) and pings("d", "10.0.1.1")


@every_click
@pytest.mark.parametrize(
    ("link", "carries_1280"), [(IPV4_TUNNEL, True), (IPV6_TUNNEL, False), ("", False)]
)
def test_a_narrow_link_costs_only_its_own_paths_and_not_tcp(engine, file, link, carries_1280):
    wide = '[[link]]\nbetween = "e r"\nmtu = 9000\n[[link]]\nbetween = "r d"\nmtu = 9000\n'
    wide += '[[flow]]\nfrom = "e"\nto = "d"\n[node.s]\nlan = "eth1"\naddresses = "10.0.1.1/24"\n'
    wide += '[node.d]\naddresses = ["10.0.2.1/24", "fd00:2::1/64"]'
    topology = line_with(file.parent, f"{link}\nmtu = 1300", wide)
    with lab(engine, "opt", topology=topology), web_server("d", file.parent):
        for address in D:
            assert pings("e", address, "-Mdo", "-s8800")
            assert downloads("s", address, file) and downloads("s:lan", address, file)
        assert ask("stats")["rejected"] == 0
        assert pings("s", D[1], "-Mdo", "-s1232", "-W1") == carries_1280
        assert stats()["s"]["rejected"] == ({} if carries_1280 else {"too big": 1})


CAPTURE = """
import socket
listener = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(0x0800))
listener.bind(("pv0", 0x0800))
print(flush=True)
print(listener.recv(9000).hex())
"""


@every_click
@pytest.mark.parametrize(
    "scheme",
    [pytest.param(s, marks=[] if s == DEFAULT_SCHEME else pytest.mark.slow) for s in SCHEMES],
)
def test_anyone_can_send_into_a_tunnel_and_get_nothing_delivered(engine, scheme, tmp_path):
    with lab(engine, scheme, topology=line_with(tmp_path, IPV4_TUNNEL)):
        with started("r", sys.executable, "-c", CAPTURE) as capture:
            send_udp("s", "10.0.1.1", D[0])
            real = bytes.fromhex(capture.stdout.readline())
        assert udp_arrivals("d") == 1

        altered = real[:-1] + bytes([real[-1] ^ 1])
        plain = real[:14] + bytes(IP(src="10.0.1.1", dst=D[0]) / UDP(dport=9))
        for_kernel = Ether(src="02:00:00:00:00:99", dst="ff:ff:ff:ff:ff:ff")
        broadcasts = [
            for_kernel / IP(src="192.0.2.77", dst="198.51.100.1") / UDP(dport=9),
            for_kernel / IPv6(src="fe80::1", dst="ff02::1") / UDP(dport=9),
        ]
        vxlan_id = int(re.search(r"vxlan id (\d+)", shell("r", "ip -d link show pv0"))[1])
        header = bytes(VXLAN(flags="Instance", vni=vxlan_id))
        frames = [real, altered, plain, *map(bytes, broadcasts)]
        send_udp("r:s", "192.0.2.77", "198.51.100.1", 5000, [header + frame for frame in frames])
        eventually(lambda: ask("stats")["rejected"] == 5)
        assert (udp_arrivals("d"), udp_arrivals("r"), stats()["d"]["delivered"]) == (1, 0, 1)


RELAY = """
import fcntl, os, select, struct
TUNSETIFF, TUN_WITHOUT_PREFIX = 0x400454CA, 0x1001
ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
for end, name in zip(ends, (b"pv0", b"other")):
    fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH", name, TUN_WITHOUT_PREFIX))
print(flush=True)
while True:
    for end in select.select(ends, [], [])[0]:
        packet = os.read(end, 9000)
        try:
            os.write(ends[1 - ends.index(end)], packet)
        except OSError:  # the other end is not up yet
            pass
"""


@every_click
def test_a_link_can_be_a_device_without_ethernet(engine, file):
    """Two tun devices with a program between them stand for WireGuard's."""
    with lab(engine, "opt", topology=line_with(file.parent, "")), web_server("d", file.parent):
        old = {node: stats()[node]["pid"] for node in ("s", "r")}
        shell("s", "ip link delete pv0")
        with started("s", sys.executable, "-c", RELAY):
            shell("s", f"ip link set other netns pathval.{NAME}.r name pv0")
            for pid in old.values():
                os.kill(pid, signal.SIGKILL)
            eventually(lambda: all(stats()[node]["pid"] not in (old[node], None) for node in old))
            assert all(downloads("s", address, file) for address in D)
            assert "link/none" in shell("r", "ip link show pv0")


def narrow(mtu):
    """The topology does not know of this."""
    for router in ("r:d", "d:r"):
        shell(router, f"ip link set far mtu {mtu}")


@every_click
def test_a_narrow_link_among_plain_routers_is_no_black_hole(engine, file):
    with lab(engine, "opt", topology=PARTIAL), web_server("d:lan", file.parent):
        narrow(1400)
        for address in D_LAN:
            assert downloads("s:lan", address, file) and downloads("s", address, file)
            assert "mtu 1304" in shell("d:lan", f"ip route get {address.replace('2', '1', 1)}")
        assert stats()["d"]["icmp_errors"] > 0


@every_click
def test_a_sender_that_allows_fragments_learns_the_mtu_too(engine):
    with lab(engine, "opt", topology=PARTIAL):
        narrow(1400)
        eventually(lambda: pings("s:lan", D_LAN[0], "-Mdont", "-s3000", "-W0.3"), seconds=5)
        assert ask("stats")["rejected"] == 0


@every_click
@pytest.mark.parametrize("address", D_LAN, ids=["ipv4", "ipv6"])
def test_each_plain_router_shows_in_a_traceroute(engine, address):
    with lab(engine, "opt", topology=PARTIAL):
        answers = [on("s:lan", "ping", "-nc1", "-W5", f"-t{ttl}", address) for ttl in (2, 3, 4, 5)]
        routers = {re.search(r"From (\S+) .* exceeded", answer.stdout)[1] for answer in answers}
        assert len(routers) == 4


@every_click
def test_a_lan_gets_no_error_about_a_connection_that_it_never_had(engine):
    def errors_at_lan_after(quote):
        error = IP(src="203.0.113.1", dst="10.0.1.2") / ICMP(type=3, code=1) / quote
        send_frames("s:r", "near", [Ether(src="02:00:00:00:00:99", dst=gateway) / error])
        udp_arrivals("s:lan")
        return int(shell("s:lan", "nstat -asz IcmpInDestUnreachs").split()[2])

    with lab(engine, "opt", topology=PARTIAL):
        gateway = shell("s", "cat /sys/class/net/pv0/address").strip()
        stop("d")  # so that no real error comes back
        with started("r", sys.executable, "-c", CAPTURE) as capture:
            send_udp("s:lan", "10.0.1.2", D_LAN[0])
            real = bytes.fromhex(capture.stdout.readline())[14:]
        port = -len(b"hello") - 5
        other_port = real[:port] + b"\x77" + real[port + 1 :]
        assert (errors_at_lan_after(other_port), errors_at_lan_after(real)) == (0, 1)
        assert stats()["s"]["icmp_errors"] == 2


@every_click
def test_a_node_among_plain_routers_leaves_other_traffic_to_its_kernel(engine):
    with lab(engine, "opt", topology=PARTIAL):
        beyond_r = re.search(r"inet (\S+)/30", shell("r:d", "ip -4 address show near"))[1]
        to_node = re.search(r"via (\S+)", shell("r:s", "ip route show table 2"))[1]
        shell("r:s", f"ip route add {beyond_r} via {to_node}")
        assert pings("s:lan", beyond_r)
        for source, destination in zip(("10.0.1.2", "fd00:1::2"), D_LAN, strict=True):
            send_udp("s:r", source, destination)
        assert (udp_arrivals("d:lan"), ask("stats")["rejected"]) == (0, 0)


@every_click
def test_a_router_that_is_bypassed_among_plain_routers_is_caught(engine):
    with lab(engine, "opt", "--skip=r", topology=PARTIAL):
        assert not any(pings("s:lan", address, "-W0.3") for address in D_LAN)
        assert stats()["d"]["rejected"] == {"wrong hop": 2}
