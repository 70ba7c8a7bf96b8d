"""DRKey, OPT's key setup, over whole IP packets. A node that refuses a message raises Rejected.

`keys.scheme` chooses the form: Figure 2 for opt-extended, the retroactive one for
opt-retroactive, and otherwise Figure 1.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from ipaddress import ip_address

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from . import drkey_messages as messages
from . import nodes, wire
from .crypto import aes
from .drkey_messages import (
    AUTH_SIZE,
    FACTOR_SIZE,
    FOR_DESTINATION,
    FOR_SOURCE,
    PARTY_SIZE,
    RECORD_SIZE,
    Exchange,
    Kind,
    Message,
    Parts,
    pack_path,
    split_records,
    take,
)
from .keys import Keys, Path
from .wire import Rejected, require

FIGURE_2, RETROACTIVE = "opt-extended", "opt-retroactive"


class Host:
    """What an end knows of the last session that it finished setting up. Until then, None."""

    session_id: bytes | None = None
    session_id_d: bytes | None = None  # in Figure 2
    # K_1 .. K_n. Figure 2's destination has K^D_i for each router; the retroactive K_n is zeros.
    session_keys: list[bytes] | None = None

    def keys_with_session(self) -> Keys:
        """This node's keys with the session as their first path, for `opt`'s functions."""
        keys, session = self._finished.keys, self.session_id
        path = Path(session, tuple(keys.name(node_id) for node_id in self._finished.ids))
        hops = {("hops", self._finished.exchange.epoch, session, None): b"".join(self.session_keys)}
        sessions_d = keys.sessions_d | ({session: self.session_id_d} if self.session_id_d else {})
        return replace(
            keys, paths=[path, *keys.paths], held=keys.held | hops, sessions_d=sessions_d
        )

    def _finish(self, parts: Parts, session_keys: list[bytes], pk_d: bytes | None = None) -> None:
        self._finished = parts
        self.session_id, self.session_keys = parts.exchange.session, session_keys
        self.session_id_d = pk_d and messages.session_id(pk_d, parts.ids, parts.exchange.t)


class Source(Host):
    """One session's source. The addresses are text, or 4 or 16 bytes."""

    def __init__(
        self, keys: Keys, path_names: list[str], src_address: str | bytes, dst_address: str | bytes
    ):
        self.keys = keys
        self.ids = [keys.id(name) for name in path_names]
        self.ends = ip_address(src_address).packed, ip_address(dst_address).packed
        self.pair = messages.new_key_pair()
        self.parts: Parts | None = None

    def start(self, now_ms: int) -> list[bytes]:
        """The request, or Figure 2's offer. Calling it again abandons the earlier exchange."""
        pk, t = messages.pk_of(self.pair), now_ms.to_bytes(8, "big")
        exchange = _new_exchange(self.keys, _session_id(self.keys, pk, self.ids, t), t)
        self.parts = Parts(self.keys, exchange, self.ids)
        self.opening = pack_path(self.ids) + self.parts.party("source", pk)
        self.pk_d: bytes | None = None
        self.gathered: dict[int, bytes] = {}
        if self.keys.scheme == FIGURE_2:
            return [exchange.packet(*self.ends, Kind.OFFER, self.opening)]
        auth = self.parts.seal("auth", messages.factor_of(self.pair))
        return [exchange.packet(*self.ends, Kind.REQUEST, self.opening + auth)]

    def receive(self, packet: bytes, now_ms: int) -> list[bytes]:
        """What the source sends in return."""
        message = Message.parse(packet)
        exchange = message.exchange(self.keys, now_ms)
        if message.kind == Kind.ASK and self.keys.scheme == RETROACTIVE:
            session = messages.authority_session_id(self.keys, self.ids)
            require(exchange.session == session, "unknown session")
            Parts(self.keys, exchange, self.ids).unseal("ask", message.body, 0)
            return self.start(now_ms)

        require(self.parts is not None and exchange == self.parts.exchange, "unknown session")
        if message.kind == Kind.ANSWER and self.keys.scheme == FIGURE_2:
            return self._answered(message.body)
        require(message.kind == Kind.KEYS, "malformed: not a message for a source")
        if self.keys.scheme == FIGURE_2:
            self._gather(split_records(message.body))
        else:
            joined = self.parts.unseal("keys", message.body, 16 * self.parts.n)
            self._finish(self.parts, nodes.split(joined))
        return []

    def _answered(self, body: bytes) -> list[bytes]:
        opening, party = take(body, len(self.opening))
        require(len(party) == PARTY_SIZE, "malformed: the length of an answer")
        require(opening == self.opening, "bad proof: not the answer to this offer")
        pk_d = self.parts.party_pk("target", party)
        require(self.pk_d in (None, pk_d), "replay: a second answer")
        self.pk_d = pk_d
        return [self.parts.exchange.packet(*self.ends, Kind.REQUEST, body)]

    def _gather(self, records: list[bytes]) -> None:
        require(self.pk_d is not None, "malformed: keys ahead of the answer")
        wanted = range(1, self.parts.n + 1)
        require(
            bool(records) and all(r[0] in wanted and r[1] == FOR_SOURCE for r in records),
            "malformed: not records for the source",
        )
        self.gathered |= {r[0]: self.parts.record_key(r, self.pair) for r in records}
        if len(self.gathered) == len(wanted):
            self._finish(self.parts, [self.gathered[i] for i in wanted], self.pk_d)


def router(keys: Keys, packet: bytes, now_ms: int, mtu: int = 1500) -> list[bytes]:
    """What a router sends on: the message, then its own records if they did not fit in it."""
    message = Message.parse(packet)
    if message.kind != Kind.REQUEST:
        return [packet]
    request = Request.check(keys, message, now_ms)
    parts, exchange, i = request.parts, request.parts.exchange, message.prefix.hop
    require(1 <= i < parts.n and parts.ids[i] == keys.id(keys.node), "not this node's hop")

    records = parts.record(i, FOR_SOURCE, request.pk, aes(parts.key("sv"), exchange.session))
    if request.pk_d:
        session_d = messages.session_id(request.pk_d, parts.ids, exchange.t)
        records += parts.record(i, FOR_DESTINATION, request.pk_d, aes(parts.key("svd"), session_d))

    def onward(body: bytes) -> bytes:
        changed = exchange.message(Kind.REQUEST, body, i + 1)
        return bytes(message.packet.carrying(wire.CONTROL_PROTOCOL, changed))

    if len(bytes(message.packet)) + len(records) <= mtu:
        return [onward(message.body + records)]
    return [onward(message.body), exchange.packet(*message.packet.ends, Kind.RECORDS, records)]


@dataclass(frozen=True)
class Request:
    parts: Parts
    pk: bytes
    pk_d: bytes | None  # in Figure 2
    auth: bytes | None  # in Figure 1
    records: list[bytes]

    @classmethod
    def check(cls, keys: Keys, message: Message, now_ms: int) -> "Request":
        """The request in a message, if its T, PATH, SessionID and parties are right."""
        parts, pk, rest = _opening(keys, message, now_ms)
        if keys.scheme == FIGURE_2:
            party, rest = take(rest, PARTY_SIZE)
            return cls(parts, pk, parts.party_pk("target", party), None, split_records(rest))
        auth, rest = take(rest, AUTH_SIZE)
        return cls(parts, pk, None, auth, split_records(rest))


@dataclass
class Setup:
    """A destination's state in one exchange."""

    pair: RSAPrivateKey | None = None  # the source's in Figure 1, its own in Figure 2
    request: Request | None = None
    back: tuple[bytes, bytes] | None = None  # the addresses of a reply
    early: list[bytes] = field(default_factory=list)  # records that came ahead of the request
    opened: dict[int, bytes] = field(default_factory=dict)  # each router's key
    for_source: dict[int, bytes] = field(default_factory=dict)  # each router's record, in Figure 2
    done: bool = False


class Destination(Host):
    """The destination of any number of sessions. `mtu` limits Figure 2's keys messages."""

    def __init__(self, keys: Keys, mtu: int = 1500):
        self.keys, self.mtu = keys, mtu
        self.setups: dict[Exchange, Setup] = {}

    def ask(
        self, path_names: list[str], src_address: str | bytes, dst_address: str | bytes, now_ms: int
    ) -> list[bytes]:
        """The message that asks an opt-retroactive source, at `src_address`, to start."""
        ids = [self.keys.id(name) for name in path_names]
        session = messages.authority_session_id(self.keys, ids)
        exchange = _new_exchange(self.keys, session, now_ms.to_bytes(8, "big"))
        back = ip_address(dst_address).packed, ip_address(src_address).packed
        return [exchange.packet(*back, Kind.ASK, Parts(self.keys, exchange, ids).seal("ask", b""))]

    def receive(self, packet: bytes, now_ms: int) -> list[bytes]:
        """What the destination sends in return. It sends an exchange's keys once."""
        message = Message.parse(packet)
        setup = self.setups.setdefault(message.exchange(self.keys, now_ms), Setup())
        if message.kind == Kind.OFFER and self.keys.scheme == FIGURE_2:
            return self._offered(setup, message, now_ms)
        if message.kind == Kind.REQUEST:
            self._requested(setup, message, now_ms)
        else:
            require(message.kind == Kind.RECORDS, "malformed: not a message for a destination")
            records = split_records(message.body)
            require(bool(records), "malformed: no records")
            if setup.request is None:
                setup.early += records
                return []
            self._gather(setup, setup.request.parts, records)
        return self._keys_if_complete(setup)

    def _offered(self, setup: Setup, message: Message, now_ms: int) -> list[bytes]:
        parts, _, rest = _opening(self.keys, message, now_ms)
        require(not rest, "malformed: the length of an offer")
        require(parts.ids[-1] == self.keys.id(self.keys.node), "not this node's path")
        setup.pair = setup.pair or messages.new_key_pair()
        body = message.body + parts.party("target", messages.pk_of(setup.pair))
        return [parts.exchange.packet(*message.packet.ends[::-1], Kind.ANSWER, body)]

    def _requested(self, setup: Setup, message: Message, now_ms: int) -> None:
        request = Request.check(self.keys, message, now_ms)
        parts = request.parts
        require(parts.ids[-1] == self.keys.id(self.keys.node), "not this node's path")
        require(message.prefix.hop == parts.n, "malformed: not hop n")
        if request.pk_d:
            answered = setup.pair is not None and request.pk_d == messages.pk_of(setup.pair)
            require(answered, "unknown session")
        else:
            factor = parts.unseal("auth", request.auth, FACTOR_SIZE)
            setup.pair = messages.key_pair_from(request.pk, factor)
        self._gather(setup, parts, request.records)
        setup.request, setup.back = request, message.packet.ends[::-1]
        while setup.early:
            with suppress(Rejected):  # a bad one is no fault of the request
                self._gather(setup, parts, [setup.early.pop(0)])

    def _gather(self, setup: Setup, parts: Parts, records: list[bytes]) -> None:
        """Keep all of these records, or none. Of two for one place the earlier stays."""
        own = FOR_DESTINATION if self.keys.scheme == FIGURE_2 else FOR_SOURCE
        opened, for_source = {}, {}
        for record in records:
            i, whom = record[:2]
            require(1 <= i < parts.n and whom in (own, FOR_SOURCE), "malformed: a record's place")
            if whom == own:
                opened.setdefault(i, parts.record_key(record, setup.pair))
            else:  # the signature covers K, so only the source can check it
                parts.check_certificate(record[-160:-64], i)
                for_source.setdefault(i, record)
        setup.opened, setup.for_source = opened | setup.opened, for_source | setup.for_source

    def _keys_if_complete(self, setup: Setup) -> list[bytes]:
        request, parts = setup.request, setup.request.parts
        routers = range(1, parts.n)
        tables = [setup.opened, setup.for_source] if request.pk_d else [setup.opened]
        if setup.done or any(len(table) < len(routers) for table in tables):
            return []

        retroactive = self.keys.scheme == RETROACTIVE
        k_n = bytes(16) if retroactive else aes(parts.key("svh"), parts.exchange.session)
        session_keys = [*(setup.opened[i] for i in routers), k_n]
        if request.pk_d:
            own = parts.record(parts.n, FOR_SOURCE, request.pk, k_n)
            records = b"".join(setup.for_source[i] for i in routers) + own
            empty = len(parts.exchange.packet(*setup.back, Kind.KEYS, b""))
            bodies = nodes.split(records, RECORD_SIZE * max(1, (self.mtu - empty) // RECORD_SIZE))
        else:
            bodies = [parts.seal("keys", b"".join(session_keys))]
        setup.done = True
        self._finish(parts, session_keys, request.pk_d)
        return [parts.exchange.packet(*setup.back, Kind.KEYS, body) for body in bodies]


def _new_exchange(keys: Keys, session: bytes, t: bytes) -> Exchange:
    """An exchange that this node opens, under its current epoch and in that epoch's version."""
    return Exchange(keys.epoch, session, t, keys.wire_version(keys.epoch))


def _opening(keys: Keys, message: Message, now_ms: int) -> tuple[Parts, bytes, bytes]:
    """Check T, PATH, the source's party and SessionID. Gives the path, its PK and the rest."""
    exchange = message.exchange(keys, now_ms)
    ids, rest = messages.take_path(message.body)
    known = [[keys.id(node) for node in path.nodes] for path in keys.paths]
    require(ids in known, "unknown session: PATH is not in the key file")
    party, rest = take(rest, PARTY_SIZE)
    parts = Parts(keys, exchange, ids)
    pk = parts.party_pk("source", party)
    require(exchange.session == _session_id(keys, pk, ids, exchange.t), "bad proof: SessionID")
    return parts, pk, rest


def _session_id(keys: Keys, pk: bytes, ids: list[bytes], t: bytes) -> bytes:
    if keys.scheme == RETROACTIVE:
        return messages.authority_session_id(keys, ids)
    return messages.session_id(pk, ids, t)
