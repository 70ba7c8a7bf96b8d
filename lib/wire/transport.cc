#include "lib/wire/transport.hh"

namespace pathval {

const Ports* Transport::ports() const {
    if (!has_ports(protocol) || bytes.size() < sizeof(Ports))
        return nullptr;
    return &overlay<Ports>(bytes.data());
}

// Goes past an extension header, whose first byte names what follows it.
static Transport after_header(const Transport& header, u32 size) {
    if (size > header.bytes.size())
        return {header.bytes[0], {}};
    return {header.bytes[0], {header.bytes.data() + size, header.bytes.size() - size}};
}

static Transport after_ipv6_extensions(Transport next) {
    constexpr u32 shortest_extension = 8;
    while (next.bytes.size() >= shortest_extension) {
        if (next.protocol == Ipv6::fragment)
            return {next.bytes[0], {}};
        if (next.protocol != Ipv6::destination_options)
            break;
        next = after_header(next, extension_size(next.bytes.data()));
    }
    return next;
}

Transport transport_of(const Datagram& packet) {
    Transport next{protocol_of(packet), {packet.header(), packet.length - packet.header_offset}};
    if (next.protocol == data_protocol && has_whole_header(packet))
        next = {prefix_of(packet).next_header, payload_of(packet)};
    if (!is_ipv4(packet))
        return after_ipv6_extensions(next);
    if (is_ipv4_fragment(packet))
        next.bytes = {};
    return next;
}

} // namespace pathval
