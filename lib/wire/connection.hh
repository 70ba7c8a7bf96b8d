// Which connection a packet belongs to.
#pragma once
#include "lib/wire/datagram.hh"

namespace pathval {

/// A hash of a parsed packet's two ends. It is the same for both directions, with our header and
/// without, and at every node. An ICMP error has that of the packet which it quotes.
u64 connection_hash(const Datagram& packet);

} // namespace pathval
