// IPv4 options and IPv6 extension headers: what routers may change in them (RFC 4302), and where
// a source route ends. Every function takes a packet whose header_offset is set.
#pragma once
#include "lib/wire/ip.hh"

namespace pathval {

inline u32 extension_size(const u8* header) {
    return 8 * (header[1] + 1U);
}

/// Whether anything lies between the fixed IP header and ours.
inline bool has_options(const Datagram& packet) {
    return packet.header_offset > fixed_header_size(packet);
}

/// Whether every option stays inside its header.
bool options_are_sound(const Datagram& packet);

/// Copies the options to `out` with the mutable bytes zeroed, and returns their size.
u32 copy_immutable_options(const Datagram& packet, u8* out);

/// The destination address that the packet will have on arrival.
Address final_destination(const Datagram& packet);

/// Whether the destination address is the current entry of the packet's route, if it has a route.
bool follows_its_route(const Datagram& packet);

/// Whether a source route or a segment list would take a protected packet further. An IPv4 route
/// that has only 0.0.0.0 left is *blank*: it takes the packet nowhere.
bool has_unfinished_route(const Datagram& packet);

/// What a protected packet's digest covers: final_destination(), unless the route is blank.
Address destination_to_digest(const Datagram& packet);

/// Whether an IPv6 packet may go beyond final_destination(), by a routing header that is of another
/// type or lies behind the place of our header.
bool may_hide_a_route(const Datagram& packet);

/// RFC 8754.
struct SegmentRouting {
    static constexpr u8 routing_type = 4;

    u8 next_header;
    u8 length;
    u8 type;
    u8 segments_left;
    u8 last_entry;
    u8 flags;
    Be16 tag;

    /// 0 if the list overruns the header.
    u32 segments() const { return 2U * (last_entry + 1) <= length ? last_entry + 1 : 0; }
    /// Segment 0 is the last to be visited.
    const u8* segment(u32 i) const { return bytes_of(*this) + sizeof *this + 16 * i; }
};

/// The last segment routing header ahead of ours, or null.
const SegmentRouting* segment_routing(const Datagram& packet);

} // namespace pathval
