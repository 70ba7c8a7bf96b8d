#include "lib/wire/icmp.hh"
#include "lib/wire/checksum.hh"
#include "lib/wire/ip_options.hh"

namespace pathval {

namespace ipv4_type {
constexpr u8 echo_reply = 0;
constexpr u8 unreachable = 3;
constexpr u8 echo_request = 8;
constexpr u8 time_exceeded = 11;
constexpr u8 parameter_problem = 12;
} // namespace ipv4_type

namespace ipv6_type {
constexpr u8 unreachable = 1;
constexpr u8 too_big = 2;
constexpr u8 time_exceeded = 3;
constexpr u8 parameter_problem = 4;
constexpr u8 echo_request = 128;
constexpr u8 echo_reply = 129;
} // namespace ipv6_type

static IcmpKind ipv4_kind_of(const Icmp& icmp) {
    constexpr u8 fragmentation_needed = 4;
    switch (icmp.type) {
    case ipv4_type::echo_request:
        return IcmpKind::echo_request;
    case ipv4_type::echo_reply:
        return IcmpKind::echo_reply;
    case ipv4_type::unreachable:
        return icmp.code == fragmentation_needed ? IcmpKind::too_big : IcmpKind::unreachable;
    case ipv4_type::time_exceeded:
        return IcmpKind::time_exceeded;
    case ipv4_type::parameter_problem:
        return IcmpKind::parameter_problem;
    default:
        return IcmpKind::other;
    }
}

static IcmpKind ipv6_kind_of(const Icmp& icmp) {
    switch (icmp.type) {
    case ipv6_type::echo_request:
        return IcmpKind::echo_request;
    case ipv6_type::echo_reply:
        return IcmpKind::echo_reply;
    case ipv6_type::too_big:
        return IcmpKind::too_big;
    case ipv6_type::unreachable:
        return IcmpKind::unreachable;
    case ipv6_type::time_exceeded:
        return IcmpKind::time_exceeded;
    case ipv6_type::parameter_problem:
        return IcmpKind::parameter_problem;
    default:
        return IcmpKind::other;
    }
}

IcmpKind icmp_kind_of(const Datagram& packet) {
    const Transport message = transport_of(packet);
    if (message.protocol != icmp_protocol_for(packet) || message.bytes.size() < sizeof(Icmp))
        return IcmpKind::other;
    const Icmp& icmp = overlay<Icmp>(message.bytes.data());
    return is_ipv4(packet) ? ipv4_kind_of(icmp) : ipv6_kind_of(icmp);
}

u8 echo_type_for(const Datagram& packet, bool is_request) {
    if (is_ipv4(packet))
        return is_request ? ipv4_type::echo_request : ipv4_type::echo_reply;
    return is_request ? ipv6_type::echo_request : ipv6_type::echo_reply;
}

bool parse_quote(const Datagram& error, Datagram& quote) {
    const Span<u8> message = transport_of(error).bytes;
    quote = {};
    quote.data = message.data() + sizeof(Icmp);
    quote.length = message.size() - sizeof(Icmp);
    const usize ahead = error.link_size + (quote.data - error.data);
    if (ahead > max_ip_headers_size)
        return false;
    quote.link_size = u16(ahead);
    if (!parse_start_of_ip(quote))
        return false;
    return ip_version_of(quote) == ip_version_of(error);
}

// The message as it stands and, in IPv6, the pseudo-header (RFC 8200, section 8.1).
static u16 sum_of_message(const Datagram& packet) {
    const Span<u8> message = transport_of(packet).bytes;
    u32 sum = sum_of_words(message.data(), message.size());
    if (is_ipv4(packet))
        return folded(sum);
    const Address source = source_address(packet);
    const Address destination = final_destination(packet);
    sum += sum_of_words(source.bytes, source.size);
    sum += sum_of_words(destination.bytes, destination.size);
    sum += message.size() + protocol::icmpv6;
    return folded(sum);
}

bool has_good_icmp_checksum(const Datagram& packet) {
    return sum_of_message(packet) == 0xffff;
}

void write_icmp_checksum(const Datagram& packet) {
    Icmp& icmp = overlay<Icmp>(transport_of(packet).bytes.data());
    icmp.checksum = 0;
    icmp.checksum = u16(~sum_of_message(packet));
}

} // namespace pathval
