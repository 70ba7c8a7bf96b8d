"""Control messages: what a destination sends back to a source, sealed under a key they share."""

import os
from dataclasses import dataclass
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from .crypto import cmac
from .wire import (
    CONTROL_PROTOCOL,
    NEWEST_VERSION,
    NO_NEXT_HEADER,
    Packet,
    Prefix,
    Rejected,
    require,
)

HEADER_SIZE = 40
NONCE_SIZE = 12


@dataclass(frozen=True)
class Message:
    prefix: Prefix
    session: bytes
    timestamp: bytes
    nonce: bytes
    sealed: bytes  # the encrypted body and its tag

    @classmethod
    def parse(cls, data: bytes, scheme: int) -> Self:
        """The message in an IP packet. Nothing in it is authentic until `open` returns."""
        packet = Packet.parse(data)
        require(packet.protocol == CONTROL_PROTOCOL, "malformed: not a control message")
        body = packet.body
        prefix = Prefix.parse(body, scheme)
        require(
            (prefix.next_header, prefix.size, prefix.hop) == (NO_NEXT_HEADER, HEADER_SIZE, 0),
            "malformed: not the prefix of a control message",
        )
        return cls(prefix, body[8:24], body[24:28], body[28:40], body[40:])

    def open(self, shared_key: bytes) -> bytes:
        """The body in the clear."""
        header = bytes(self.prefix) + self.session + self.timestamp + self.nonce
        try:
            return _cipher(shared_key, self.session).decrypt(self.nonce, self.sealed, header)
        except InvalidTag:
            raise Rejected("bad proof: the tag") from None


def answer(
    packet: Packet,
    shared_key: bytes,
    body: bytes,
    *,
    scheme: int,
    epoch: int,
    sequence: int,
    session: bytes,
    timestamp: bytes,
    version: int = NEWEST_VERSION,
) -> bytes:
    """The IP packet that takes `body` to the sender of `packet`."""
    prefix = Prefix(NO_NEXT_HEADER, HEADER_SIZE, scheme, epoch, 0, sequence, version)
    nonce = os.urandom(NONCE_SIZE)
    header = bytes(prefix) + session + timestamp + nonce
    sealed = _cipher(shared_key, session).encrypt(nonce, body, header)
    return packet.reply(CONTROL_PROTOCOL, header + sealed)


def _cipher(shared_key: bytes, session: bytes) -> AESGCM:
    return AESGCM(cmac(shared_key, b"pathval control\0" + session))
