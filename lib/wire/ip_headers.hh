// The layouts of the IPv4 and IPv6 headers.
#pragma once
#include "lib/base/endian.hh"
#include "lib/wire/datagram.hh"

namespace pathval {

struct Ipv4 {
    static constexpr u32 longest = 65535;
    static constexpr u8 without_options = 0x45; // as version_and_words

    // The parts of `fragment`.
    static constexpr u16 dont_fragment = 0x4000;
    static constexpr u16 more_fragments = 0x2000;
    static constexpr u16 offset_mask = 0x1fff;

    u8 version_and_words;
    u8 service;
    Be16 length;
    Be16 id;
    Be16 fragment;
    u8 ttl;
    u8 protocol;
    Be16 checksum;
    u8 source[4];
    u8 destination[4];
};

struct Ipv6 {
    static constexpr u32 longest = 40 + 65535;

    // The parts of `version_class_flow`.
    static constexpr u32 class_mask = 0x0ff00000;
    static constexpr u32 flow_mask = 0x000fffff;

    // Values of `next_header`.
    static constexpr u8 hop_by_hop = 0;
    static constexpr u8 routing = 43;
    static constexpr u8 fragment = 44;
    static constexpr u8 authentication = 51;
    static constexpr u8 no_next_header = 59;
    static constexpr u8 destination_options = 60;

    Be32 version_class_flow;
    Be16 payload_length;
    u8 next_header;
    u8 hop_limit;
    u8 source[16];
    u8 destination[16];
};

/// The start of a segment routing header (RFC 8754). Its segments follow, and then its options.
struct SegmentRouting {
    static constexpr u8 routing_type = 4;
    static constexpr u32 segment_size = 16;

    u8 next_header;
    u8 length;
    u8 type;
    u8 segments_left;
    u8 last_entry;
    u8 flags;
    Be16 tag;

    /// 0 if the list overruns the header.
    u32 segments() const {
        const u32 listed = last_entry + 1;
        if (segment_size * listed > 8U * length)
            return 0;
        return listed;
    }
    /// Segment 0 is the last to be visited.
    const u8* segment(u32 i) const { return bytes_of(*this) + sizeof *this + segment_size * i; }
};

/// The size of an IPv6 Hop-by-Hop, Routing or Destination Options header.
inline u32 extension_size(const u8* header) {
    return 8 * (header[1] + 1U);
}

inline u32 ip_version_of(const Datagram& packet) {
    return packet.data[0] >> 4;
}
inline bool is_ipv4(const Datagram& packet) {
    return ip_version_of(packet) == 4;
}
inline u32 fixed_header_size(const Datagram& packet) {
    return is_ipv4(packet) ? sizeof(Ipv4) : sizeof(Ipv6);
}
inline u32 longest_packet(const Datagram& packet) {
    return is_ipv4(packet) ? Ipv4::longest : Ipv6::longest;
}
/// The length that its IP header gives the packet.
inline u32 stated_length(const Datagram& packet) {
    if (is_ipv4(packet))
        return overlay<Ipv4>(packet.data).length;
    return sizeof(Ipv6) + overlay<Ipv6>(packet.data).payload_length;
}
inline bool is_ipv4_fragment(const Datagram& packet) {
    constexpr u16 signs = Ipv4::more_fragments | Ipv4::offset_mask;
    return is_ipv4(packet) && (overlay<Ipv4>(packet.data).fragment & signs);
}
/// The protocol of what lies at header_offset.
inline u8 protocol_of(const Datagram& packet) {
    return packet.data[packet.protocol_offset];
}
/// Whether anything lies between the fixed IP header and ours.
inline bool has_options(const Datagram& packet) {
    return packet.header_offset > fixed_header_size(packet);
}

} // namespace pathval
