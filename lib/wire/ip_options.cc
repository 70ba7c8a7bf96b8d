#include "lib/wire/ip_options.hh"

namespace pathval {
namespace {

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

  private:
    void mutable_bytes(u32 at, u32 count) {
        if (_copy)
            zero_bytes(_copy + at - _start, count);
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
            if (type != 131 && type != 137)
                continue;
            const bool has_address_left = size >= 7 && _data[at + 2] <= size;
            if (has_address_left && !routed)
                route_end = _data + at + size - 4;
            unfinished |= has_address_left;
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
    return has_options(packet) && Walk(packet, nullptr).unfinished;
}

// An IPv4 source route does not keep its current entry, so only segment routing can be checked.
bool follows_its_route(const Datagram& packet) {
    if (!has_options(packet))
        return true;
    const SegmentRouting* const routing = Walk(packet, nullptr).active_segments;
    if (!routing)
        return true;
    const u32 current = routing->segments_left;
    if (current == routing->segments()) // a reduced header leaves the first segment out
        return true;
    if (current > routing->segments())
        return false;
    const Ipv6& ip = overlay<Ipv6>(packet.data);
    return same_bytes(ip.destination, routing->segment(current), sizeof ip.destination);
}

Address final_destination(const Datagram& packet) {
    const u8* const routed = has_options(packet) ? Walk(packet, nullptr).route_end : nullptr;
    if (is_ipv4(packet))
        return Address::of(routed ? routed : overlay<Ipv4>(packet.data).destination, 4);
    return Address::of(routed ? routed : overlay<Ipv6>(packet.data).destination, 16);
}

} // namespace pathval
