"""What tests run in a lab: a web server, its clients, and senders of odd packets."""

import hashlib
import re
import subprocess
import sys
import time
from contextlib import contextmanager

from labs import inside, on

DISCARD_PORT = 9


@contextmanager
def started(node, *command):
    """The program is ready once it has printed a line."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(inside(node, *command), **pipes) as program:
        try:
            program.stdout.readline()
            yield program
        finally:
            program.kill()


def web_server(node, folder, port=8000):
    serve = ["-um", "http.server", port, "--bind", "::", "--directory", folder]
    return started(node, sys.executable, *serve)


def bracketed(address):
    return f"[{address}]" if ":" in address else address


def fetch(node, address, file, *options, port=8000):
    host = bracketed(address)
    curl = [
        "curl",
        "-sSfg",
        "--noproxy",
        "*",
        "-m60",
        *options,
        f"http://{host}:{port}/{file.name}",
    ]
    return subprocess.Popen(inside(node, *curl), stdout=subprocess.PIPE)


def checksum(content):
    return hashlib.sha256(content).hexdigest()


def downloads(node, address, file, *options, port=8000):
    """Whether the file arrives whole."""
    content = fetch(node, address, file, *options, port=port).communicate()[0]
    return checksum(content) == checksum(file.read_bytes())


def python(node, script, *arguments):
    done = on(node, sys.executable, "-c", script, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def shell(node, script):
    done = on(node, "sh", "-ec", script)
    assert done.returncode == 0, done.stderr
    return done.stdout


def send_frames(node, device, frames):
    script = "import socket, sys; s = socket.socket(socket.AF_PACKET, socket.SOCK_RAW);"
    script += "s.bind((sys.argv[1], 0)); [s.send(bytes.fromhex(frame)) for frame in sys.argv[2:]]"
    python(node, script, device, *(bytes(frame).hex() for frame in frames))


SEND_UDP = """
import socket, sys
source, destination, port, *payloads = sys.argv[1:]
sender = socket.socket(socket.AF_INET6 if ":" in destination else socket.AF_INET, socket.SOCK_DGRAM)
sender.setsockopt(socket.SOL_IP, socket.IP_TRANSPARENT, 1)
sender.bind((source, 0))
for payload in payloads:
    sender.sendto(bytes.fromhex(payload), (destination, int(port)))
"""


def send_udp(node, source, destination, port=DISCARD_PORT, payloads=(b"hello",)):
    """The source address need not be the machine's own."""
    python(node, SEND_UDP, source, destination, port, *(payload.hex() for payload in payloads))


def udp_arrivals(node):
    """The packets that have come to a closed port, once any that are on their way have."""
    time.sleep(0.3)
    counters = on(node, "nstat", "-asz", "UdpNoPorts", "Udp6NoPorts").stdout
    return sum(int(count) for count in re.findall(r"NoPorts +(\d+)", counters))
