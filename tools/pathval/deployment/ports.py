"""A node's end of each of its links."""

import zlib
from dataclasses import dataclass

from pathval.deployment.mtus import LinkMtu, Mtus
from pathval.topology.model import BareAddress, Endpoint
from pathval.topology.network import Network, Node

VXLAN_IDS = 1 << 24


@dataclass(frozen=True)
class Tunnel:
    vxlan_id: int
    here: Endpoint
    there: Endpoint


@dataclass(frozen=True)
class Port:
    number: int
    neighbour: str
    device: str
    mtu: LinkMtu
    tunnel: Tunnel | None
    router: BareAddress | None  # the next hop, if plain IP routers lie between the two nodes

    @property
    def is_direct(self) -> bool:
        """Whether the user's own device leads straight to the neighbour."""
        return self.tunnel is None and self.router is None


def ports_of(node: Node, network: Network, mtus: Mtus) -> list[Port]:
    ports = []
    for number, (neighbour, device) in enumerate(node.devices.items()):
        link = network.topology.link(node.name, neighbour)
        tunnel = None
        if link.udp:
            vxlan_id = _vxlan_id(node.name, neighbour)
            tunnel = Tunnel(vxlan_id, link.udp[node.name], link.udp[neighbour])
        mtu = mtus.of_links[frozenset((node.name, neighbour))]
        ports.append(Port(number, neighbour, device, mtu, tunnel, link.routers.get(node.name)))
    return ports


def _vxlan_id(a: str, b: str) -> int:
    """It depends on the two names alone, so that it stays the same when other links change."""
    return zlib.crc32(" ".join(sorted((a, b))).encode()) % VXLAN_IDS
