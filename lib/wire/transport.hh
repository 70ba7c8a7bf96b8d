// What an IP packet carries: TCP, UDP, ICMP and the like.
#pragma once
#include "lib/wire/ip.hh"

namespace pathval {

/// Values of IPv4's protocol field, and of IPv6's next header.
namespace protocol {
constexpr u8 icmp = 1;
constexpr u8 tcp = 6;
constexpr u8 udp = 17;
constexpr u8 icmpv6 = 58;
constexpr u8 sctp = 132;
} // namespace protocol

constexpr bool has_ports(u8 number) {
    return number == protocol::tcp || number == protocol::udp || number == protocol::sctp;
}

/// The start of a TCP, UDP or SCTP header.
struct Ports {
    Be16 source;
    Be16 destination;
};

struct Transport {
    u8 protocol;
    /// The protocol's header and data. It is empty for a fragment, since only the first has those.
    Span<u8> bytes;

    /// Null if it has none.
    const Ports* ports() const;
};

/// What a parsed packet carries. That lies behind our header, if the packet has one.
Transport transport_of(const Datagram& packet);

} // namespace pathval
