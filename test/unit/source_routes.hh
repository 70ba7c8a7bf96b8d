// Packets with an IPv4 source route or an SRv6 segment list, and what a node on that route does.
#pragma once
#include "test/unit/testbed.hh"

namespace testbed {

constexpr u8 loose_source_route = 131;
constexpr u32 pointer_offset = sizeof(Ipv4) + 3;
constexpr u32 segments_left_offset = sizeof(Ipv6) + 3;

/// A packet that is addressed to `waypoint`, and has a route from there to `to`.
inline Bytes routed_packet(const std::string& from, const std::string& waypoint,
                           const std::string& to, const Bytes& payload) {
    const Address first = address_of(waypoint), last = address_of(to);
    const bool is_ipv4 = last.size == 4;
    Bytes rest = is_ipv4 ? Bytes{1, loose_source_route, 7, 4} : Bytes{17, 4, 4, 1, 1, 0, 0, 0};
    rest.insert(rest.end(), last.bytes, last.bytes + last.size);
    if (!is_ipv4)
        rest.insert(rest.end(), first.bytes, first.bytes + first.size);
    rest.insert(rest.end(), payload.begin(), payload.end());

    Bytes packet = ip_packet(from, waypoint, rest);
    if (is_ipv4)
        overlay<Ipv4>(packet.data()).version_and_words += 2;
    else
        overlay<Ipv6>(packet.data()).next_header = Ipv6::routing;
    return packet;
}

/// The waypoint's work on a routed_packet(), with or without our header. It leaves others alone.
inline void finish_route(Bytes& packet) {
    if (packet.size() >= sizeof(Ipv4) + 8 && packet[0] == 0x47) {
        copy_bytes(overlay<Ipv4>(packet.data()).destination, &packet[pointer_offset + 1], 4);
        packet[pointer_offset] = 8;
    }
    if (packet.size() >= sizeof(Ipv6) + 24 && packet[0] >> 4 == 6 &&
        overlay<Ipv6>(packet.data()).next_header == Ipv6::routing) {
        copy_bytes(overlay<Ipv6>(packet.data()).destination, &packet[sizeof(Ipv6) + 8], 16);
        packet[segments_left_offset] = 0;
    }
}

} // namespace testbed
