"""Real programs in real labs."""

import os
import re
import signal
import subprocess
import sys

import pytest
from labs import (
    FOLDER,
    NAME,
    NEEDS,
    ask,
    inside,
    lab,
    lab_command,
    leftovers,
    on,
    pings,
    stats,
)
from programs import downloads, send_frames, web_server
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Ether

import tutorial
from command import FAT_TREE, LINE, call, complaint, every_click, on_engines, rejections, result
from harness import DEFAULT_SCHEME, SCHEMES, eventually, table
from pathval.deployment.control import ControlSocket

pytestmark = NEEDS
every_scheme = pytest.mark.parametrize(
    "scheme",
    [pytest.param(s, marks=[] if s == DEFAULT_SCHEME else pytest.mark.slow) for s in SCHEMES],
)
on_click = on_engines("click")


@every_click
@every_scheme
def test_programs_talk_over_both_families_and_after_restarts(engine, scheme, file):
    with lab(engine, scheme) as description, web_server("d", file.parent):
        v4, v6 = description["addresses"]["d"]
        for address in (v4, v6):
            assert pings("s", address)
            assert pings("s", address, "-s4000")  # in fragments
            assert downloads("s", address, file)
        assert all(pings("d", address) for address in description["addresses"]["s"])

        for node, ending in (("r2", signal.SIGKILL), ("s", signal.SIGKILL), ("d", signal.SIGTERM)):
            old = stats()[node]["pid"]
            os.kill(old, ending)
            eventually(lambda node=node, old=old: stats()[node]["pid"] not in (old, None))
            assert pings("s", v4) and pings("s", v6), node
        assert stats()["d"]["delivered"] == 2


@every_click
@every_scheme
def test_a_bypassed_router_is_caught_as_the_table_says(engine, scheme):
    promise = table(scheme)["r2 is skipped"]
    with lab(engine, scheme, "--skip=r2"):
        if promise == "not caught":
            assert pings("s", "10.0.2.1")
        else:
            assert not pings("s", "10.0.2.1", "-W0.3")
            eventually(lambda: ask("stats")["rejected"])
        assert rejections(ask("stats")) == promise


@every_click
def test_a_connection_outlives_its_source(engine, file):
    with lab(engine, "opt"), web_server("d", file.parent):
        script = (
            "import socket; s = socket.create_connection(('10.0.2.1', 8000), 30);"
            "print(flush=True); input(); s.sendall(b'GET /file\\r\\n\\r\\n');"
            "print(len(s.makefile('rb').read()))"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        client = subprocess.Popen(inside("s", sys.executable, "-c", script), **pipes)
        client.stdout.readline()
        os.kill(stats()["s"]["pid"], signal.SIGKILL)
        assert client.communicate("\n")[0] == "300000\n"


@every_click
def test_a_gateway_answers_too_big(engine):
    """A router's kernel is idle, so r1's plays a machine on a LAN behind s."""
    with lab(engine, "opt") as description:
        mtu = description["host_mtu"]
        gateway = f"""ip link add lan type veth peer name lan netns pathval.{NAME}.r1
            ip address add 10.0.1.2/24 dev lan; ip address add fd00:1::2/64 dev lan nodad
            echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
            ip link set lan up"""
        machine = """ip link set lan up
            ip address add 10.0.1.9/24 dev lan; ip address add fd00:1::9/64 dev lan nodad
            ip route add default via 10.0.1.2; ip route add default via fd00:1::2"""
        assert not on("s", "sh", "-ec", gateway).stderr + on("r1", "sh", "-ec", machine).stderr
        for address, headers, answer in (
            ("10.0.2.1", 28, f"Frag needed and DF set (mtu = {mtu})"),
            ("fd00:2::1", 48, f"Packet too big: mtu={mtu}"),
        ):
            assert pings("r1", address, "-Mdo", f"-s{mtu - headers}")
            assert (
                answer in on("r1", "ping", "-nc1", "-Mdo", f"-s{mtu - headers + 1}", address).stdout
            )
        assert ask("stats")["rejected"] == 0


@every_click
def test_frames_that_are_not_ip_are_not_held_against_the_neighbour(engine):
    lldp = Ether(src="02:00:00:00:00:99", dst="01:80:c2:00:00:0e", type=0x88CC) / bytes(50)
    arp = Ether(src="02:00:00:00:00:99", dst="ff:ff:ff:ff:ff:ff", type=0x0806) / bytes(50)
    with lab(engine, "opt"):
        send_frames("r3", "pv1", [lldp, arp])
        assert pings("s", "10.0.2.1")
        assert stats()["d"]["rejected"] == {}
        with ControlSocket(FOLDER / "nodes/d.sock") as click:
            assert int(click.read("link0/not_ip.count")) == 2


@every_click
def test_a_host_cannot_send_from_an_address_that_is_not_its_own(engine):
    with lab(engine, "opt"):
        on("s", "ip", "address", "add", "10.0.7.1/32", "dev", "pathval0")
        assert not pings("s", "10.0.2.1", "-W0.3", "-I10.0.7.1")
        assert eventually(lambda: stats()["s"]["rejected"]) == {"wrong address": 1}
        assert stats()["d"]["delivered"] == 0


@every_click
@every_scheme
def test_an_upgrade_under_traffic_loses_no_ping(engine, scheme):
    """The pings are as large as version 1 allowed."""
    with lab(engine, scheme, "--tune=WIRE=1") as description:
        size = int(on("s", "cat", "/sys/class/net/pathval0/mtu").stdout) - 28
        ping = ["ping", "-nq", "-c40", "-i0.05", "-W5", "-Mdo", f"-s{size}", "10.0.2.1"]
        with subprocess.Popen(inside("s", *ping), stdout=subprocess.PIPE, text=True) as pinging:
            assert result("keys", "upgrade", description["folder"])["epoch"] == 2
            assert "40 received" in pinging.communicate()[0]
        assert pings("s", "10.0.2.1", "-Mdo", f"-s{size}")
        assert ask("stats")["rejected"] == 0


@every_click
def test_no_unprotected_packet_reaches_a_hosts_programs(engine):
    """r3 sends plain packets to d's device, and then to the address that Click listens on."""
    with lab(engine, "opt"):
        device = on("d", "cat", "/sys/class/net/pv0/address").stdout.strip()
        click = re.search(r"Link\(pv0, (\S+),", (FOLDER / "nodes/d.click").read_text())[1]
        packets = [IP(src="10.0.1.1", dst="10.0.2.1"), IPv6(src="fd00:1::1", dst="fd00:2::1")]
        frames = [Ether(src=click, dst=to) / ip / UDP() for to in (device, click) for ip in packets]
        send_frames("r3", "pv1", frames)
        eventually(lambda: stats()["d"]["rejected"] == {"unprotected": 2})
        counters = on("d", "nstat", "-asz", "UdpNoPorts", "Udp6NoPorts").stdout
        assert re.findall(r"NoPorts +(\d+)", counters) == ["0", "0"]


@every_click
def test_keys_rotate_and_confirmations_return_in_a_fat_tree(engine):
    with lab(engine, "opt", "--control", "--mtu=9000", topology=FAT_TREE) as description:
        for epoch in (2, 3, 4, 5):
            rotated = result("keys", "rotate", description["folder"])
            assert rotated == {"epoch": epoch, "reloaded": sorted(description["addresses"])}
            assert pings("h0", description["addresses"]["h15"][0], "-Mdo", "-s8000")
        for host in (stats()["h0"], stats()["h15"]):
            assert (host["sent"], host["delivered"], host["rejected"]) == (4, 4, {})
            assert host["control_messages"] >= 4  # probes are confirmed too


@on_click
def test_exec_passes_arguments_and_status_and_down_ends_it(engine):
    with lab(engine, "opt"):
        script = ["sh", "-c", 'echo "$0 $1"; ls /sys/class/net; exit 7', "--name", "a; b"]
        done = subprocess.run(lab_command("exec", "r1", *script), capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (7, "--name a; b\nlo\npv0\npv1\n")
        assert "unknown node 'x'" in complaint("lab", "exec", "--name", NAME, "x", "true")
        assert "up already" in complaint("lab", "up", LINE, "--scheme=opt", "--name", NAME)
        assert "inside the lab" in on("s", *lab_command("down")).stderr
        assert pings("s", "10.0.2.1")
        waiting = lab_command("exec", "s", "sh", "-c", "echo; exec sleep 60")
        sleeper = subprocess.Popen(waiting, stdout=subprocess.PIPE)
        sleeper.stdout.readline()
    sleeper.communicate()
    assert sleeper.returncode == -signal.SIGKILL


@on_click
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("moment", ["nodes/h0.sh", "nodes/h0.log"])
def test_an_interrupted_start_leaves_nothing(engine, ending, moment):
    command = lab_command("up", FAT_TREE, "--scheme=opt", "--engine", engine)
    start = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    )
    eventually((FOLDER / moment).exists)
    start.send_signal(ending)
    assert (start.communicate()[1], start.returncode) == ("pathval: interrupted\n", 130)
    assert leftovers() == []


@on_click
def test_a_failed_start_leaves_nothing(engine, tmp_path):
    topology = tmp_path / "clash.toml"
    tunnel = '[[link]]\nbetween = "r3 d"\nudp = { r3 = "192.0.2.1", d = "192.0.2.2" }\n'
    line = LINE.read_text().replace("version = 1", "version = 2")
    topology.write_text(line + tunnel + '[node.d]\ndevices = { r3 = "lo" }')
    options = ["--scheme=opt", "--name", NAME, "--engine", engine]
    assert "d did not start" in complaint("lab", "up", topology, *options)
    assert leftovers() == []


def test_a_lab_says_what_it_needs(monkeypatch):
    start = ["lab", "up", LINE, "--scheme=opt", "--name", NAME]
    assert "needs Click or FastClick" in complaint(*start, "--engine=miniclick")
    assert "cannot name a lab" in complaint("lab", "down", "--name=..")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert "needs root" in complaint(*start)


@on_click
def test_the_tutorials_lab(engine, tmp_path):
    assert not (FOLDER.parent / "tutorial").exists(), "someone is following the tutorial"
    try:
        tutorial.follow(tutorial.like_a_clone(tmp_path), "A lab")
    finally:
        call("lab", "down", "--name=tutorial")
