#include "lib/mask/header.hh"
#include "lib/wire/ip_options.hh"

namespace pathval::mask {

bool RouteReader::load(const Setup& setup) {
    _variant = variant_of(setup);
    _flag = _variant == Variant::selected ? selected_only : 0;
    return _addresses.add_all(setup.keys.topology);
}

// It ignores Segments Left and the destination address, which change in transit.
Route RouteReader::from_segments(const Datagram& packet, NodeId source, RouteBuffer& buffer) const {
    const SegmentRouting* const routing = segment_routing(packet);
    const u32 hops = routing ? routing->segments() : 0;
    if (hops == 0 || hops > max_hops)
        return {};
    buffer.nodes[0] = source;
    for (u32 hop = 1; hop <= hops; ++hop)
        buffer.nodes[hop] = _addresses.owner(Address::of(routing->segment(hops - hop), 16));
    return {buffer.nodes, hops + 1};
}

} // namespace pathval::mask
