"""Two LANs, a firewall and a box, on an IP network: conf/topologies/firewall.toml."""

import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from labs import FOLDER, NEEDS, inside, lab, on, pings, stats, stop
from programs import bracketed, downloads, send_udp, shell, started, udp_arrivals, web_server

import tutorial
from command import call, every_click, needs
from harness import ROOT, eventually
from profiles import all_profiles

pytestmark = [*NEEDS, needs("ethtool")]

TOPOLOGY = ROOT / "conf" / "topologies" / "firewall.toml"
RULES = ROOT / "conf" / "firewall.nft"
A, B = ("10.0.1.2", "fd00:1::2"), ("10.0.2.2", "fd00:2::2")
BACKUP = 'backup = ["a fw2 ids b"]'
PRIMARY = ["a", "fw", "ids", "b"]
SHORT = "--connect-timeout", "0.7"
needs_rules_on_a_bridge = pytest.mark.skipif(
    not Path("/proc/sys/net/bridge").exists(), reason="the module br_netfilter is not loaded"
)


def edited(folder, old, new):
    text = TOPOLOGY.read_text()
    assert old in text
    (folder / "edited.toml").write_text(text.replace(old, new))
    return folder / "edited.toml"


@pytest.fixture
def one_path(tmp_path):
    return edited(tmp_path, BACKUP, "")


def send_from_a_to_b(machine="a:lan", sources=A):
    for source, destination in zip(sources, B, strict=True):
        send_udp(machine, source, destination)


def paths_in_use(host):
    return [path["nodes"] for path in stats()[host]["paths"] if path["in_use"]]


@needs_rules_on_a_bridge
@every_click
def test_a_large_download_crosses_two_stateful_firewalls_that_block_the_rest(engine, tmp_path):
    file, small = tmp_path / "large", tmp_path / "small"
    small.write_text("It arrives as long as there are no rules.")
    file.write_bytes(random.Random(1).randbytes(20_000_000))
    with (
        lab(engine, "opt", topology=TOPOLOGY),
        web_server("b:lan", tmp_path),
        web_server("b:lan", tmp_path, port=8001),
        web_server("a:lan", tmp_path),
    ):
        assert downloads("a:lan", B[0], small, port=8001) and downloads("b:lan", A[1], small)
        for firewall in ("fw", "ids:box"):
            shell(firewall, f"nft -f {RULES}")
        for a, b in zip(A, B, strict=True):
            assert downloads("a:lan", b, file)
            assert not downloads("a:lan", b, file, *SHORT, port=8001)
            assert not downloads("b:lan", a, file, *SHORT)
        assert all(stats()[node]["rejected"]["not returned"] >= 2 for node in ("fw", "ids"))
        assert paths_in_use("a") == [PRIMARY]


@every_click
@pytest.mark.parametrize("profile", all_profiles(), ids=lambda profile: profile.scheme)
@pytest.mark.slow
def test_every_scheme_crosses_the_firewall_or_is_refused(engine, profile, one_path, file):
    if not profile.authenticates_payloads_at_routers:
        status, _, message = call(
            "generate", one_path, "--scheme", profile.scheme, "--out", file.parent / "out"
        )
        assert (status, "do not authenticate the payload" in message) == (1, True)
        return
    with lab(engine, profile.scheme, topology=one_path), web_server("b:lan", file.parent):
        shell("fw", f"nft -f {RULES}")
        assert all(downloads("a:lan", address, file) for address in B)


@needs("tshark")
@every_click
def test_an_ids_on_the_box_reassembles_a_request(engine, file):
    capture = file.parent / "box.pcapng"
    header = "X-Long: " + "x" * 5000  # several segments
    with lab(engine, "opt", topology=TOPOLOGY), web_server("b:lan", file.parent):
        with capture.open("wb") as out:
            command = inside("ids:box", "dumpcap", "-q", "-i", "eth0", "-f", "tcp", "-w", "-")
            sniffer = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL)
        eventually(lambda: capture.stat().st_size)
        assert all(downloads("a:lan", address, file, "-H", header) for address in B)
        eventually(lambda: capture.stat().st_size > 2 * file.stat().st_size)
        sniffer.send_signal(signal.SIGINT)
        sniffer.wait()
    fields = ["-e", "http.request.uri", "-e", "tcp.segment.count", "-e", "frame.protocols"]
    read = ["tshark", "-r", capture, "-Y", "http.request", "-T", "fields", *fields]
    requests = subprocess.run(read, capture_output=True, text=True, check=True).stdout
    assert [line.split("\t") for line in requests.splitlines()] == [
        ["/file", "5", f"eth:ethertype:{ip}:tcp:http"] for ip in ("ip", "ipv6")
    ]


@every_click
@pytest.mark.parametrize(
    ("machine", "node"),
    [("fw", "fw"), pytest.param("ids:box", "ids", marks=needs_rules_on_a_bridge)],
)
def test_a_firewall_that_drops_all_or_rewrites_lets_nothing_through(
    engine, one_path, machine, node
):
    chain = "nft add chain inet t c '{ type filter hook forward priority 0; policy %s; }'"
    with lab(engine, "opt", topology=one_path):
        send_from_a_to_b()
        assert udp_arrivals("b:lan") == 2
        shell(machine, f"nft add table inet t; {chain % 'drop'}")
        send_from_a_to_b()
        shell(machine, f"{chain % 'accept'}; nft add rule inet t c udp dport set 10")
        send_from_a_to_b()
        assert udp_arrivals("b:lan") == 2
        assert (stats()[node]["rejected"], stats()[node]["strays"]) == ({"not returned": 4}, 2)


@every_click
@pytest.mark.parametrize("answer", ["tcp reset", "icmpx admin-prohibited"])
def test_the_firewalls_own_answers_reach_nobody(engine, one_path, answer):
    """So `reject` acts as `drop` does: curl times out (28), and is not refused (7)."""
    with lab(engine, "opt", topology=one_path):
        shell(
            "fw",
            f"nft -f {RULES}; nft add rule inet firewall forward tcp dport 23 reject with {answer}",
        )
        for address in B:
            curl = ["curl", "-sg", "--noproxy", "*", *SHORT, f"telnet://{bracketed(address)}"]
            assert on("a:lan", *curl).returncode == 28
        ours = shell("fw", "nft list table inet pathval_fw")
        assert sum(int(count) for count in re.findall(r"packets (\d+)", ours)) == 2


@every_click
def test_fragments_cross_a_kernel_that_tracks_connections_in_ipv4_only(engine, one_path):
    """Linux joins fragments, and gives those of IPv6 a new identification as it parts them."""
    with lab(engine, "opt", topology=one_path):
        assert all(pings("a", address, "-s4000") for address in ("10.0.2.1", "fd00:2::1"))
        shell("fw", f"nft -f {RULES}")
        assert pings("a", "10.0.2.1", "-s4000")
        assert not pings("a", "fd00:2::1", "-s4000", "-W0.5")


@every_click
def test_a_kernel_with_strict_reverse_path_checks_inspects_too(engine, one_path):
    with lab(engine, "opt", topology=one_path):
        shell("fw", "echo 1 >/proc/sys/net/ipv4/conf/all/rp_filter")
        assert pings("a:lan", B[0])


@every_click
@pytest.mark.parametrize(
    ("skipped", "catcher", "reason"), [("fw", "ids", "bad proof"), ("ids", "b", "wrong hop")]
)
def test_nothing_arrives_that_bypassed_a_waypoint(engine, one_path, skipped, catcher, reason):
    with lab(engine, "opt", f"--skip={skipped}", topology=one_path):
        send_from_a_to_b()
        assert udp_arrivals("b:lan") == 0
        assert stats()[catcher]["rejected"] == {reason: 2}


@every_click
@pytest.mark.parametrize("node", PRIMARY)
def test_nothing_arrives_while_a_node_is_stopped(engine, one_path, node):
    with lab(engine, "opt", topology=one_path):
        stop(node)
        send_from_a_to_b()
        if node == "a":  # as if its routes had gone too, so that the default route applies
            shell("a", "ip link delete pathval0")
            send_from_a_to_b()
        assert udp_arrivals("b:lan") == 0


@every_click
def test_a_gateway_or_the_firewall_by_itself_closes_the_plain_route(engine, one_path):
    """With all undone, the LANs talk as they did before there was pathval."""

    def script(node, option):
        on(node, FOLDER / "nodes" / f"{node}.sh", option).check_returncode()

    with lab(engine, "opt", topology=one_path):
        for node in PRIMARY:
            stop(node)
            script(node, "--undo")
        send_from_a_to_b()
        assert udp_arrivals("b:lan") == 2
        for node in ("a", "fw", "b"):
            script(node, "--set-up")
            send_from_a_to_b()
            assert udp_arrivals("b:lan") == 2, node
            script(node, "--undo")


@every_click
@pytest.mark.parametrize("lan", ['lan = "eth1"', 'lan = ["eth1", "eth5"]'])
def test_no_plain_packet_from_an_uplink_arrives(engine, one_path, lan):
    one_path.write_text(one_path.read_text().replace('lan = "eth1"', lan))
    strangers = ("192.0.2.99", "2001:db8:99::1")
    with lab(engine, "opt", topology=one_path):

        def attack():
            for sources in (A, strangers, ("10.0.2.7", "fd00:2::7")):
                send_from_a_to_b("b:ids", sources)

        attack()
        assert udp_arrivals("b:lan") == 0
        shell("b", "nft delete table inet pathval_b")
        attack()
        assert udp_arrivals("b:lan") == 6


@every_click
def test_a_lan_still_gets_answers_from_elsewhere(engine, one_path):
    with lab(engine, "opt", topology=one_path):
        shell("b:ids", "ip address add 203.0.113.9 dev lo; ip address add 2001:db8:9::9 dev lo")
        assert pings("b:lan", "203.0.113.9") and pings("b:lan", "2001:db8:9::9")


@every_click
def test_nobody_gets_protection_for_anothers_addresses(engine, one_path):
    third_site = (
        '[[link]]\nbetween = "c ids"\n[[flow]]\nfrom = "c"\nto = "b"\n[node.c]\nlan = "eth1"\n'
    )
    one_path.write_text(one_path.read_text() + third_site)
    with lab(engine, "opt", topology=one_path) as description:
        send_from_a_to_b("c:lan", description["other_addresses"]["c:lan"])
        assert udp_arrivals("b:lan") == 2
        send_from_a_to_b("c:lan")
        send_from_a_to_b("c")
        assert stats()["c"]["rejected"] == {"wrong address": 2}

        # This router hands a the packets, as if they came from a's own LAN.
        gateway = re.findall(
            r"via (\S+)", shell("a:fw", "ip route show table 2; ip -6 route show table 2")
        )
        for address, next_hop in zip(B, gateway, strict=True):
            shell("a:fw", f"ip route add {address} via {next_hop}")
        sent = stats()["a"]["sent"]
        send_from_a_to_b("a:fw")
        assert (udp_arrivals("b:lan"), stats()["a"]["sent"]) == (2, sent)


ECHO = """
import socket, sys
with socket.create_server(("::", 7), family=socket.AF_INET6, dualstack_ipv6=True) as server:
    print(flush=True)
    peer, _ = server.accept()
    while data := peer.recv(100):
        peer.sendall(data)
"""
CHAT = """
import socket, sys
with socket.create_connection((sys.argv[1], 7), 20) as peer:
    print(flush=True)
    for line in sys.stdin:
        peer.sendall(line.encode())
        print(peer.recv(100).decode(), end="", flush=True)
"""
CUT = """nft add table inet cut
    nft add chain inet cut c '{ type filter hook forward priority 0; policy drop; }'"""


@every_click
@pytest.mark.parametrize("address", B, ids=["ipv4", "ipv6"])
def test_cutting_the_primary_path_costs_under_a_second_and_no_connection(engine, address):
    """The cost is counted in pings, which go on at their pace on a busy machine as probes do."""
    ping = ["ping", "-n", "-c60", "-i0.05", "-W1", address]

    def says(chat, word):
        print(word, file=chat.stdin, flush=True)
        return chat.stdout.readline() == f"{word}\n"

    def pings_lost_by(machine, command):
        with started("a:lan", *ping) as pinging:
            time.sleep(0.3)
            shell(machine, command)
            return 60 - int(re.search(r"(\d+) received", pinging.stdout.read())[1])

    with (
        lab(engine, "opt", topology=TOPOLOGY),
        started("b:lan", sys.executable, "-c", ECHO),
        started("a:lan", sys.executable, "-c", CHAT, address) as chat,
    ):
        assert says(chat, "before")
        assert 0 < pings_lost_by("fw:a", CUT) < 20
        assert says(chat, "meanwhile")
        assert paths_in_use("a") == [["a", "fw2", "ids", "b"]]
        assert "the path a fw ids b is down" in call("lab", "stats", "--name", FOLDER.name)[1]

        assert pings_lost_by("fw:a", "nft delete table inet cut") == 0
        assert says(chat, "after")
        assert (paths_in_use("a"), paths_in_use("b")) == ([PRIMARY], [PRIMARY[::-1]])


PUSH = """
import socket, sys
with socket.create_server(("", 8000)) as server:
    print(flush=True)
    peer, _ = server.accept()
    for line in sys.stdin:
        peer.sendall(line.encode())
"""
LISTEN = """
import socket, sys
with socket.create_connection((sys.argv[1], 8000), 20) as peer:
    print(flush=True)
    while data := peer.recv(100):
        print(data.decode(), end="", flush=True)
"""


@every_click
def test_a_server_is_cut_off_by_a_backup_firewall_until_that_accepts_its_port(engine):
    with lab(engine, "opt", topology=TOPOLOGY):
        for firewall in ("fw", "fw2"):
            shell(firewall, f"nft -f {RULES}")
        with (
            started("b:lan", sys.executable, "-c", PUSH) as server,
            started("a:lan", sys.executable, "-c", LISTEN, B[0]) as client,
        ):
            stop("fw")
            eventually(lambda: paths_in_use("b") == [["b", "ids", "fw2", "a"]])
            print("news", file=server.stdin, flush=True)
            eventually(lambda: "not returned" in stats()["fw2"]["rejected"])
            shell("fw2", "nft add rule inet firewall forward tcp sport 8000 accept")
            assert client.stdout.readline() == "news\n"


@every_click
def test_two_stateful_firewalls_share_the_connections_and_one_takes_all(engine, tmp_path, file):
    both = edited(tmp_path, f'"]\n{BACKUP}', '", "a fw2 ids b"]')

    def connections_at(firewall):
        return shell(firewall, "cat /proc/net/nf_conntrack").count("dport=8000")

    with lab(engine, "opt", topology=both), web_server("b:lan", file.parent):
        for firewall in ("fw", "fw2"):
            shell(firewall, f"nft -f {RULES}")
        assert all(downloads("a:lan", address, file, *SHORT) for address in B * 12)
        assert connections_at("fw") + connections_at("fw2") == 24
        assert min(connections_at("fw"), connections_at("fw2")) > 0

        stop("fw")
        eventually(lambda: len(paths_in_use("a")) == len(paths_in_use("b")) == 1)
        assert all(downloads("a:lan", address, file, *SHORT) for address in B * 4)


@every_click
@pytest.mark.parametrize(("keyword", "is_up"), [("", False), ("show_probes = false", True)])
def test_a_dead_box_shows_in_the_paths_that_probe_it(engine, tmp_path, keyword, is_up):
    with lab(engine, "opt", topology=edited(tmp_path, '"eth3" }', f'"eth3" }}\n{keyword}')):
        shell("ids:box", "ip link set br0 down")
        assert not pings("a:lan", B[0], "-W1")
        eventually(lambda: [path["up"] for path in stats()["a"]["paths"]] == [is_up, is_up])


@every_click
def test_a_kernel_that_is_shown_probes_and_stops_forwarding_is_avoided(engine, tmp_path):
    with lab(
        engine, "opt", topology=edited(tmp_path, "[node.fw]", "[node.fw]\nshow_probes = true")
    ):
        time.sleep(1)
        assert paths_in_use("a") == [PRIMARY]
        shell("fw", "echo 0 >/proc/sys/net/ipv4/conf/pathval-in/forwarding")
        eventually(lambda: pings("a:lan", B[0], "-W0.3"))
        assert paths_in_use("a") == [["a", "fw2", "ids", "b"]]


@needs("tshark")
@every_click
def test_the_guide(engine, tmp_path):
    assert not (FOLDER.parent / "guide").exists(), "someone is following the guide"
    sections = ("Try it in a lab", "Partial deployment", "On real machines")
    try:
        tutorial.follow(
            tutorial.like_a_clone(tmp_path), *sections, page="deployment.md", engine=engine
        )
    finally:
        call("lab", "down", "--name=guide")
