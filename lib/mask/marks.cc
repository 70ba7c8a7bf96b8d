#include "lib/mask/marks.hh"
#include "lib/wire/ip_options.hh"

namespace pathval::mask {

// For any IP header. A segment routing header that the flags name is there.
void Marks::write_rest(const Datagram& packet) {
    Header& header = header_of(packet);
    u8* at = _inputs[_size].rest;
    const auto append = [&](const void* bytes, u32 size) {
        copy_bytes(at, bytes, size);
        at += size;
    };
    if (is_ipv4(packet))
        append(overlay<Ipv4>(packet.data).source, 2 * 4);
    else
        append(overlay<Ipv6>(packet.data).source, 2 * 16);
    if (has_options(packet)) {
        const Address destination = final_destination(packet);
        copy_bytes(at - destination.size, destination.bytes, destination.size);
    }
    const Route list = header.list();
    append(list.data(), sizeof(Be32));
    for (u32 i = 1; i < list.size(); i += 2) // the header's length leaves an odd number
        append(&list[i], 2 * sizeof(Be32));
    if (header.fields.flag & segment_routed) {
        const SegmentRouting& routing = *segment_routing(packet);
        append(sha256(routing.segment(0), 16 * routing.segments()).head.bytes, sizeof(Block));
    }
    finish_input(at);
}

void Marks::compute(Mac mac) {
    for_each_run(_lengths, _size, [&](u32 first, u32 count) {
        const Messages messages = Messages::of(_inputs + first, _lengths[first]);
        if (mac == Mac::aes && _all_prepared)
            return crypto().cmac(_prepared + first, messages, _blocks + first, count);
        if (mac == Mac::aes) {
            for (u32 lane = first; lane < first + count; ++lane)
                _blocks[lane] = _keys[lane].head;
            return crypto().cmac_fresh(_blocks + first, messages, _blocks + first, nullptr, count);
        }
        if (mac == Mac::two_em)
            two_em_mac(_keys + first, messages, _marks, count);
        for (u32 i = 0; i < count; ++i)
            overlay<Tag64>(_blocks[first + i].bytes) =
                mac == Mac::two_em ? _marks[i]
                                   : siphash(_keys[first + i].head, messages[i], messages.length);
    });
}

} // namespace pathval::mask
