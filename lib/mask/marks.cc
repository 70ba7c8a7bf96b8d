#include "lib/mask/marks.hh"
#include "lib/wire/ip_options.hh"

namespace pathval::mask {

// The packet's route was read, so its list fits, and a segment routing header that it names is there.
void Marks::write_constants(const Datagram& packet, Variant variant) {
    Header& header = header_of(packet);
    Input& input = _inputs[_size];
    const Constants constants(header, variant);
    input.prefix = header.prefix, input.fields = constants.fields,
    input.timestamp = constants.timestamp;

    u8* at = input.rest;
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
    zero_bytes(at, sizeof(Block));
    _lengths[_size] = round_up(u32(at - bytes_of(input)), sizeof(Block));
}

void Marks::compute(Mac mac) {
    for_each_run(_lengths, _size, [&](u32 first, u32 count) {
        const u32 end = first + count;
        const Messages messages = Messages::of(_inputs + first, _lengths[first]);
        if (mac == Mac::two_em) {
            two_em_mac(_keys + first, messages, _marks + first, count);
        } else if (mac == Mac::siphash) {
            for (u32 lane = first; lane < end; ++lane)
                _marks[lane] = siphash(_keys[lane].head, messages[lane - first], messages.length);
        } else {
            for (u32 lane = first; lane < end; ++lane)
                _blocks[lane] = _keys[lane].head;
            crypto().cmac_fresh(_blocks + first, messages, _blocks + first, nullptr, count);
            for (u32 lane = first; lane < end; ++lane)
                _marks[lane] = overlay<Tag64>(_blocks[lane].bytes);
        }
    });
}

} // namespace pathval::mask
