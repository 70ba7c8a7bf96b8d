#include "lib/wire/ip_options.hh"

namespace pathval {
namespace {

constexpr u8 loose_source_route = 131, strict_source_route = 137;

/// One pass over a packet's options.
class Walk {
  public:
    /// `copy`, unless null, is a copy of the options in which to zero the mutable bytes.
    Walk(const Datagram& packet, u8* copy)
        : _data(packet.data), _start(fixed_header_size(packet)), _copy(copy) {
        sound = is_ipv4(packet) ? ipv4(packet.header_offset) : ipv6(packet.header_offset);
    }

    bool sound;
    const u8* route_end = nullptr; // the last address of an unfinished source route
    const SegmentRouting* segments = nullptr;
    const SegmentRouting* active_segments = nullptr; // the first header that has segments left
    bool unfinished = false;                         // whether any route has somewhere left to go
    bool blank = false; // whether route_end is that of an IPv4 route with only 0.0.0.0 left

  private:
    void mutable_bytes(u32 at, u32 count) {
        if (_copy)
            zero_bytes(_copy + at - _start, count);
    }

    // The option's pointer counts from 1, and its addresses start at 4.
    static bool has_only_zeros_left(const u8* option) {
        const u32 size = option[1], pointer = option[2];
        if (pointer < 4)
            return false;
        for (u32 i = pointer - 1; i < size; ++i)
            if (option[i] != 0)
                return false;
        return true;
    }

    // RFC 791, and RFC 4302 appendix A1.
    bool ipv4(u32 end) {
        bool routed = false;
        for (u32 at = _start, size = 0; at < end && _data[at] != 0; at += size) {
            const u8 type = _data[at];
            size = 1;
            if (type == 1)
                continue;
            if (at + 2 > end || _data[at + 1] < 2 || at + _data[at + 1] > end)
                return false;
            size = _data[at + 1];
            if (type != 130 && type != 133 && type != 134 && type != 148 && type != 149)
                mutable_bytes(at + 2, size - 2);
            if (type != loose_source_route && type != strict_source_route)
                continue;
            const bool has_address_left = size >= 7 && _data[at + 2] <= size;
            const bool is_blank = has_address_left && has_only_zeros_left(_data + at);
            if (has_address_left && !routed) {
                route_end = _data + at + size - 4;
                blank = is_blank;
            }
            unfinished |= has_address_left && !is_blank;
            routed = true;
        }
        return true;
    }

    bool ipv6(u32 end) {
        u8 kind = overlay<Ipv6>(_data).next_header;
        for (u32 at = _start; at < end; kind = _data[at], at += extension_size(_data + at)) {
            const u32 stop = at + extension_size(_data + at);
            if (!(kind == Ipv6::routing ? routing(at, stop) : options(at + 2, stop, 0x20)))
                return false;
        }
        return true;
    }

    bool routing(u32 at, u32 end) {
        const SegmentRouting& header = overlay<SegmentRouting>(_data + at);
        if (header.type != SegmentRouting::routing_type)
            return true;
        mutable_bytes(at + __builtin_offsetof(SegmentRouting, segments_left), 1);
        segments = &header;
        if (header.segments_left > 0 && !unfinished) {
            active_segments = &header;
            unfinished = true;
        }
        route_end = header.segments_left > 0 && end - at >= 24 ? header.segment(0) : nullptr;
        return options(at + sizeof header + 16 * (header.last_entry + 1), end, 0x80);
    }

    // Type, length and value; type 0 is one byte of padding.
    bool options(u32 at, u32 end, u8 mutable_bit) {
        while (at < end) {
            if (_data[at] == 0) {
                ++at;
                continue;
            }
            if (at + 2 > end || at + 2 + _data[at + 1] > end)
                return false;
            if (_data[at] & mutable_bit)
                mutable_bytes(at + 2, _data[at + 1]);
            at += 2 + _data[at + 1];
        }
        return true;
    }

    u8* _data;
    u32 _start;
    u8* _copy;
};

} // namespace

bool options_are_sound(const Datagram& packet) {
    return Walk(packet, nullptr).sound;
}

u32 copy_immutable_options(const Datagram& packet, u8* out) {
    const u32 size = packet.header_offset - fixed_header_size(packet);
    copy_bytes(out, packet.header() - size, size);
    const Walk zeroing(packet, out);
    return size;
}

const SegmentRouting* segment_routing(const Datagram& packet) {
    return Walk(packet, nullptr).segments;
}

bool has_unfinished_route(const Datagram& packet) {
    if (!has_options(packet))
        return false;
    const Walk walk(packet, nullptr);
    if (walk.blank &&
        prefix_of(packet).version() == 1) // its digest has 0.0.0.0 for the destination
        return true;
    return walk.unfinished;
}

Address destination_to_digest(const Datagram& packet) {
    if (prefix_of(packet).version() > 1 && Walk(packet, nullptr).blank)
        return Address::of(overlay<Ipv4>(packet.data).destination, 4);
    return final_destination(packet);
}

// The size of an IPv6 extension header that has at least 8 bytes.
static u32 size_in_chain(u8 kind, const u8* header) {
    if (kind == Ipv6::fragment)
        return 8;
    return kind == Ipv6::authentication ? 4 * (header[1] + 2U) : extension_size(header);
}

static bool is_extension(u8 kind) {
    return kind == Ipv6::hop_by_hop || kind == Ipv6::destination_options || kind == Ipv6::routing ||
           kind == Ipv6::fragment || kind == Ipv6::authentication || kind == data_protocol;
}

bool may_hide_a_route(const Datagram& packet) {
    if (is_ipv4(packet))
        return false;
    u8 kind = overlay<Ipv6>(packet.data).next_header;
    u32 at = sizeof(Ipv6);
    while (is_extension(kind)) {
        if (at + 8 > packet.length) // the rest is in a later fragment
            return true;
        u8* const header = packet.data + at;
        if (kind == Ipv6::routing) {
            const SegmentRouting& routing = overlay<SegmentRouting>(header);
            const bool is_understood =
                routing.type == SegmentRouting::routing_type && at < packet.header_offset;
            if (routing.segments_left > 0 && !is_understood)
                return true;
        }
        const bool is_later_fragment = kind == Ipv6::fragment && overlay<Be16>(header + 2) >= 8;
        if (is_later_fragment) // it has only data
            return false;
        at += size_in_chain(kind, header);
        kind = header[0];
    }
    return false;
}

// An IPv4 source route does not keep its current entry, so only segment routing can be checked.
bool follows_its_route(const Datagram& packet) {
    if (!has_options(packet))
        return true;
    const SegmentRouting* const routing = Walk(packet, nullptr).active_segments;
    if (!routing)
        return true;
    const u32 left = routing->segments_left;
    if (left == routing->segments()) // a reduced header leaves the first segment out
        return true;
    if (left > routing->segments())
        return false;
    const Ipv6& ip = overlay<Ipv6>(packet.data);
    return same_bytes(ip.destination, routing->segment(left), sizeof ip.destination);
}

Address final_destination(const Datagram& packet) {
    const u8* const routed = has_options(packet) ? Walk(packet, nullptr).route_end : nullptr;
    if (is_ipv4(packet))
        return Address::of(routed ? routed : overlay<Ipv4>(packet.data).destination, 4);
    return Address::of(routed ? routed : overlay<Ipv6>(packet.data).destination, 16);
}

} // namespace pathval
