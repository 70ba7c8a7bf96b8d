// ICMP and ICMPv6 (RFC 792 and RFC 4443). Every function takes a parsed packet.
#pragma once
#include "lib/wire/transport.hh"

namespace pathval {

/// The start of every message. An error goes on with the start of the packet that caused it, which
/// is called its quote.
struct Icmp {
    u8 type;
    u8 code;
    Be16 checksum;
    Be16 first;  // an echo's identifier
    Be16 second; // an echo's sequence number, or the MTU in a "too big"
};

/// The types that we tell apart, under one name for both IP versions.
enum class IcmpKind : u8 {
    echo_request,
    echo_reply,
    too_big,
    unreachable,
    time_exceeded,
    parameter_problem,
    other, // also for a packet that is not ICMP
};

constexpr bool is_error(IcmpKind kind) {
    return kind == IcmpKind::too_big || kind == IcmpKind::unreachable ||
           kind == IcmpKind::time_exceeded || kind == IcmpKind::parameter_problem;
}

/// The protocol number of ICMP in this packet's IP version.
inline u8 icmp_protocol_for(const Datagram& packet) {
    return is_ipv4(packet) ? protocol::icmp : protocol::icmpv6;
}

IcmpKind icmp_kind_of(const Datagram& packet);

/// The type of an echo request, or else of an echo reply, in this packet's IP version.
u8 echo_type_for(const Datagram& packet, bool is_request);

/// Parses the quote of an error. `quote.length` is what the error has of that packet, and all that
/// lies ahead of the quote counts as its link header. False if its IP headers are not all there.
[[nodiscard]] bool parse_quote(const Datagram& error, Datagram& quote);

/// These two are for a packet whose kind is not `other`.
bool has_good_icmp_checksum(const Datagram& packet);
void write_icmp_checksum(const Datagram& packet);

} // namespace pathval
