#include "lib/wire/connection.hh"
#include "lib/base/random.hh"
#include "lib/wire/icmp.hh"
#include "lib/wire/ip_options.hh"

namespace pathval {

static u64 hash_of_end(const Address& address, u16 port) {
    Be64 halves[2];
    copy_bytes(halves, address.bytes, sizeof halves);
    u64 hash = mixed(port);
    for (const u64 half : halves)
        hash = mixed(hash ^ half);
    return hash;
}

// An echo's identifier stands for both ports. Any other packet that has none gets zeros.
static Ports ports_of(const Datagram& packet) {
    const Transport transport = transport_of(packet);
    if (transport.ports())
        return *transport.ports();
    const IcmpKind kind = icmp_kind_of(packet);
    if (kind != IcmpKind::echo_request && kind != IcmpKind::echo_reply)
        return {0, 0};
    const Be16 identifier = overlay<Icmp>(transport.bytes.data()).first;
    return {identifier, identifier};
}

// A sum does not depend on which end comes first.
static u64 hash_of_ends(const Datagram& packet, const Address& destination) {
    const Ports ports = ports_of(packet);
    return hash_of_end(source_address(packet), ports.source) +
           hash_of_end(destination, ports.destination);
}

u64 connection_hash(const Datagram& packet) {
    Datagram quote;
    if (is_error(icmp_kind_of(packet)) && parse_quote(packet, quote))
        return hash_of_ends(quote, destination_address(quote));
    return hash_of_ends(packet, final_destination(packet));
}

} // namespace pathval
