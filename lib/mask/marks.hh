// Equations 6 and 9, for many packets or many routers at once.
#pragma once
#include "lib/crypto/light_macs.hh"
#include "lib/mask/header.hh"

namespace pathval::mask {

struct MarkKey {
    Key192 bytes;
    const AesKey* prepared; // null unless somebody has done that
};

/// Each lane is MAC(key, CST_pkt || two words). It belongs in scratch space.
class Marks {
  public:
    void clear() { _size = 0, _all_prepared = true; }

    /// Equation 6: the mark of the node at `hop`. Returns the lane.
    u32 add_hop(const Datagram& packet, Variant variant, const MarkKey& key, u32 hop,
                NodeId previous, NodeId self) {
        write_constants(packet, variant);
        return finish(key, hop, previous, self);
    }
    /// The same for another hop of the packet that was added last.
    u32 add_next_hop(const MarkKey& key, u32 hop, NodeId previous, NodeId self) {
        _lengths[_size] = _lengths[_size - 1];
        copy_bytes(&_inputs[_size], &_inputs[_size - 1], _lengths[_size]);
        return finish(key, hop, previous, self);
    }
    /// The same hop of a packet that is_like() the one in lane `model`.
    void add_alike(const Datagram& packet, const Header& header, u32 model) {
        constexpr u32 usual_length = 6 * sizeof(Block); // of up to 12 hops
        const u32 lane = _size++, length = _lengths[lane] = _lengths[model];
        Input& input = _inputs[lane];
        _keys[lane] = _keys[model], _prepared[lane] = _prepared[model];
        length <= usual_length ? copy_bytes(&input, &_inputs[model], usual_length)
                               : copy_bytes(&input, &_inputs[model], length);
        input.prefix = header.prefix, input.fields = header.fields,
        input.timestamp = header.timestamp;
        copy_bytes(input.rest, overlay<Ipv4>(packet.data).source, 2 * 4);
    }
    /// Equation 9: mark_pkt, over the payload's hash.
    u32 add_packet(const Datagram& packet, Variant variant, const MarkKey& key, u32 hash) {
        return add_hop(packet, variant, key, 0, nobody, hash);
    }

    void compute(Mac mac);
    const Tag64& operator[](u32 lane) const {
        return *reinterpret_cast<const Tag64*>(&_blocks[lane]);
    }
    u32 size() const { return _size; }

  private:
    static constexpr u32 lanes = max_hops + 1;

    struct Input {
        Prefix prefix;
        Fields fields;
        Be32 timestamp;
        Be32 previous, self;
        u8 rest[32 + sizeof(RouteBuffer) + 2 * sizeof(Block)]; // addresses, path, zeros
    };

    // The packet's route was read, so its list fits.
    void write_constants(const Datagram& packet, Variant variant) {
        Header& header = header_of(packet);
        Input& input = _inputs[_size];
        const Constants constants(header, variant);
        input.prefix = header.prefix, input.fields = constants.fields,
        input.timestamp = constants.timestamp;
        if (__builtin_expect(
                packet.header_offset != sizeof(Ipv4) || header.fields.flag & segment_routed, false))
            return write_rest(packet);
        const u32 listed = header.prefix.size() - sizeof header; // 4 more than a multiple of 8
        u8* const list = input.rest + 2 * 4;
        copy_bytes(input.rest, overlay<Ipv4>(packet.data).source, 2 * 4);
        for (u32 at = 0; at + 4 < listed; at += 8)
            copy_bytes(list + at, bytes_of(*header.nodes()) + at, 8);
        copy_bytes(list + listed - 4, bytes_of(*header.nodes()) + listed - 4, 4);
        finish_input(list + listed);
    }
    void write_rest(const Datagram& packet);
    void finish_input(u8* end) {
        zero_bytes(end, sizeof(Block));
        _lengths[_size] = rounded_up(u32(end - bytes_of(_inputs[_size])), sizeof(Block));
    }
    u32 finish(const MarkKey& key, u32 hop, u32 previous, u32 self) {
        Input& input = _inputs[_size];
        input.prefix.set_hop(hop), input.previous = previous, input.self = self;
        _keys[_size] = key.bytes, _prepared[_size] = key.prepared;
        _all_prepared &= key.prepared != nullptr;
        return _size++;
    }

    u32 _size;
    u32 _lengths[lanes];
    Key192 _keys[lanes];
    const AesKey* _prepared[lanes];
    bool _all_prepared;
    Tag64 _marks[lanes];
    Block _blocks[lanes]; // each starts with its mark
    Input _inputs[lanes];
};

} // namespace pathval::mask
