"""The addresses that pathval protects, and which of them are each host's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, collapse_addresses
from itertools import chain

from pathval.topology.model import BareAddress

Prefix = IPv4Network | IPv6Network


@dataclass(frozen=True)
class AddressRange:
    first: BareAddress
    last: BareAddress

    def __str__(self) -> str:
        """As nftables writes it."""
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"

    def __contains__(self, address: BareAddress) -> bool:
        """The address must be of the same IP version."""
        return int(self.first) <= int(address) <= int(self.last)

    @property
    def as_numbers(self) -> str:
        """For nftables to compare with bytes that it does not know to be an address."""
        if self.first == self.last:
            return hex(int(self.first))
        return f"{hex(int(self.first))}-{hex(int(self.last))}"


class ProtectedAddresses:
    """Where prefixes of several hosts match an address, the longest decides whose it is."""

    def __init__(self, by_host: Mapping[str, Sequence[Prefix]]) -> None:
        self._by_host = by_host
        every = list(chain.from_iterable(by_host.values()))
        self._inner = _nest(every)
        ipv4 = [prefix for prefix in every if isinstance(prefix, IPv4Network)]
        ipv6 = [prefix for prefix in every if isinstance(prefix, IPv6Network)]
        self.by_version: Mapping[int, Sequence[Prefix]] = {
            4: list(collapse_addresses(ipv4)),
            6: list(collapse_addresses(ipv6)),
        }

    def owner(self, address: BareAddress) -> str | None:
        if not any(address in prefix for prefix in self.by_version[address.version]):
            return None
        for host in self._by_host:
            if any(address in own for own in self.of(host, address.version)):
                return host
        return None

    def of(self, host: str, version: int) -> list[AddressRange]:
        prefixes = [prefix for prefix in self._by_host.get(host, []) if prefix.version == version]
        ranges: list[AddressRange] = []
        for prefix in sorted(prefixes, key=_order):
            ranges += _without(prefix, self._inner.get(prefix, []))
        return ranges

    def sites_beside(self, node: str, version: int) -> list[list[AddressRange]]:
        """The addresses of each other host that has any."""
        sites = [self.of(host, version) for host in self._by_host if host != node]
        return [site for site in sites if site]


def _order(prefix: Prefix) -> tuple[int, int, int]:
    """A prefix comes just ahead of those inside it."""
    return prefix.version, int(prefix.network_address), prefix.prefixlen


def _nest(prefixes: Iterable[Prefix]) -> dict[Prefix, list[Prefix]]:
    """For each prefix, the widest ones inside it, in order."""
    inner = defaultdict(list)
    enclosing: list[Prefix] = []
    for prefix in sorted(prefixes, key=_order):
        while enclosing and prefix.network_address not in enclosing[-1]:
            enclosing.pop()
        if enclosing:
            inner[enclosing[-1]].append(prefix)
        enclosing.append(prefix)
    return inner


def _without(prefix: Prefix, holes: Sequence[Prefix]) -> Iterator[AddressRange]:
    first: BareAddress = prefix.network_address
    for hole in holes:
        if first != hole.network_address:
            yield AddressRange(first, hole.network_address - 1)
        if hole.broadcast_address == prefix.broadcast_address:
            return
        first = hole.broadcast_address + 1
    yield AddressRange(first, prefix.broadcast_address)
