#pragma once
#include "elements/common/engine.hh"
#include "lib/wire/ip.hh"
CLICK_DECLS

/// Null unless the packet starts with its IP header, and is protected data. Only the owner of a
/// writable packet may change the result.
inline pv::Prefix* prefix_of_data(const Packet* packet) {
    pv::Datagram datagram{};
    datagram.data = const_cast<pv::u8*>(packet->data());
    datagram.length = packet->length();
    if (!pv::parse_ip(datagram))
        return nullptr;
    if (pv::protocol_of(datagram) != pv::data_protocol || !pv::has_whole_header(datagram))
        return nullptr;
    return &pv::prefix_of(datagram);
}

CLICK_ENDDECLS
