#include "lib/wire/ip.hh"
#include "lib/wire/ip_options.hh"

namespace pathval {

static bool parse_ipv4(Datagram& packet) {
    const Ipv4& ip = overlay<Ipv4>(packet.data);
    const u32 size = 4 * (ip.version_and_words & 15);
    if (size < sizeof ip || ip.length < size || ip.length > packet.length)
        return packet.reject(Verdict::malformed);
    packet.length = ip.length;
    packet.header_offset = u16(size);
    packet.protocol_offset = __builtin_offsetof(Ipv4, protocol);
    return true;
}

// Our header goes after those that routers read.
static bool parse_ipv6(Datagram& packet) {
    const u8* const data = packet.data;
    const u32 length = sizeof(Ipv6) + overlay<Ipv6>(packet.data).payload_length;
    if (length > packet.length)
        return packet.reject(Verdict::malformed);
    u32 at = sizeof(Ipv6), protocol_at = __builtin_offsetof(Ipv6, next_header);
    for (;;) {
        const u8 kind = data[protocol_at];
        if (kind != Ipv6::routing && !(kind == Ipv6::hop_by_hop && at == sizeof(Ipv6)) &&
            !(kind == Ipv6::destination_options && at < length && data[at] == Ipv6::routing))
            break;
        if (at + 8 > length || at + extension_size(data + at) > length)
            return packet.reject(Verdict::malformed);
        protocol_at = at;
        at += extension_size(data + at);
        if (at > max_ip_headers_size)
            return packet.reject(Verdict::too_big);
    }
    packet.length = length;
    packet.header_offset = u16(at);
    packet.protocol_offset = u16(protocol_at);
    return true;
}

bool parse_any_ip(Datagram& packet) {
    if (packet.length == 0 || packet.length < fixed_header_size(packet) ||
        (!is_ipv4(packet) && packet.data[0] >> 4 != 6))
        return packet.reject(Verdict::malformed);
    if (packet.length > longest_packet(packet))
        return packet.reject(Verdict::too_big);
    return (is_ipv4(packet) ? parse_ipv4(packet) : parse_ipv6(packet)) &&
           packet.require(!has_options(packet) || options_are_sound(packet), Verdict::malformed);
}

Verdict blame_fragments(const Datagram& packet, Verdict otherwise) {
    u8 protocol = protocol_of(packet);
    bool fragment = false;
    if (is_ipv4(packet)) {
        fragment = overlay<Ipv4>(packet.data).fragment & (Ipv4::more_fragments | Ipv4::offset_mask);
    } else if (protocol == Ipv6::fragment && packet.header_offset < packet.length) {
        fragment = true;
        protocol = *packet.header();
    }
    const bool ours = protocol == data_protocol || protocol == control_protocol;
    return fragment && ours ? Verdict::fragmented : otherwise;
}

static u16 folded(u32 sum) {
    sum = (sum & 0xffff) + (sum >> 16);
    return u16(sum + (sum >> 16));
}

// Makes the IP headers agree with packet.length and name `protocol`.
static void restate(Datagram& packet, u8 protocol) {
    if (is_ipv4(packet)) {
        Ipv4& ip = overlay<Ipv4>(packet.data);
        // RFC 1624, equation 3. The TTL shares a word with the protocol, and cancels out.
        ip.checksum = u16(~folded(u16(~ip.checksum) + u16(~ip.length) + packet.length +
                                  u16(~ip.protocol) + protocol));
        ip.length = u16(packet.length);
    } else {
        overlay<Ipv6>(packet.data).payload_length = u16(packet.length - sizeof(Ipv6));
    }
    packet.data[packet.protocol_offset] = protocol;
}

// Moves all that lies ahead of our header.
static void shift_front(Datagram& packet, i32 distance) {
    u8* const front = packet.data - packet.link_size;
    move_bytes(front + distance, front, packet.link_size + packet.header_offset);
    packet.data += distance;
}

void insert_header(Datagram& packet, const Prefix& prefix) {
    shift_front(packet, -i32(prefix.size()));
    packet.length += prefix.size();
    prefix_of(packet) = prefix;
    restate(packet, data_protocol);
}

void remove_header(Datagram& packet) {
    const Prefix prefix = prefix_of(packet);
    packet.length -= prefix.size();
    restate(packet, prefix.next_header);
    shift_front(packet, i32(prefix.size()));
}

void remove_header_if_any(Datagram& packet, u32 scheme) {
    Datagram parsed = packet;
    parsed.verdict = Verdict::accepted;
    if (packet.verdict == Verdict::fragmented || !parse_ip(parsed) ||
        protocol_of(parsed) != data_protocol || !has_whole_header(parsed) ||
        !prefix_of(parsed).is_scheme(scheme))
        return;
    parsed.verdict = packet.verdict;
    remove_header(packet = parsed);
}

u8* lengthen(Datagram& packet, u32 bytes) {
    u8* const front = packet.data - packet.link_size;
    move_bytes(front - bytes, front, packet.link_size + packet.length);
    packet.data -= bytes;
    packet.length += bytes;
    restate(packet, protocol_of(packet));
    return packet.data + packet.length - bytes;
}

Address source_address(const Datagram& packet) {
    return is_ipv4(packet) ? Address::of(overlay<Ipv4>(packet.data).source, 4)
                           : Address::of(overlay<Ipv6>(packet.data).source, 16);
}

void write_ip_header(Datagram& packet, const Address& from, const Address& to, u8 protocol) {
    constexpr u8 ttl = 64;
    if (from.size == 4) {
        Ipv4& ip = overlay<Ipv4>(packet.data);
        // With DF, the identification may be 0 (RFC 6864).
        ip = {0x45, 0, u16(packet.length), 0, Ipv4::dont_fragment, ttl, protocol, 0, {}, {}};
        copy_bytes(ip.source, from.bytes, 4);
        copy_bytes(ip.destination, to.bytes, 4);
        u32 sum = 0;
        for (u32 at = 0; at < sizeof ip; at += 2)
            sum += overlay<Be16>(packet.data + at);
        ip.checksum = u16(~folded(sum));
    } else {
        Ipv6& ip = overlay<Ipv6>(packet.data);
        ip = {6U << 28, u16(packet.length - sizeof ip), protocol, ttl, {}, {}};
        copy_bytes(ip.source, from.bytes, 16);
        copy_bytes(ip.destination, to.bytes, 16);
    }
    parse_ip(packet);
}

} // namespace pathval
