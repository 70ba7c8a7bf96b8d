// Equations 6 and 9, for many packets or many routers at once.
#pragma once
#include "lib/crypto/light_macs.hh"
#include "lib/mask/header.hh"

namespace pathval::mask {

/// Each lane is MAC(key, CST_pkt || two words). It belongs in scratch space.
class Marks {
  public:
    void clear() { _size = 0; }

    /// Equation 6: the mark of the node at `hop`. Returns the lane.
    u32 add_hop(const Datagram& packet, Variant variant, const Key192& key, u32 hop,
                NodeId previous, NodeId self) {
        write_constants(packet, variant);
        return finish(key, hop, previous, self);
    }
    /// The same for another hop of the packet that was added last.
    u32 add_next_hop(const Key192& key, u32 hop, NodeId previous, NodeId self) {
        _lengths[_size] = _lengths[_size - 1];
        copy_bytes(&_inputs[_size], &_inputs[_size - 1], _lengths[_size]);
        return finish(key, hop, previous, self);
    }
    /// Equation 9: mark_pkt, over the payload's hash.
    u32 add_packet(const Datagram& packet, Variant variant, const Key192& key, u32 hash) {
        return add_hop(packet, variant, key, 0, nobody, hash);
    }

    void compute(Mac mac);
    const Tag64& operator[](u32 lane) const { return _marks[lane]; }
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

    void write_constants(const Datagram& packet, Variant variant);
    u32 finish(const Key192& key, u32 hop, u32 previous, u32 self) {
        Input& input = _inputs[_size];
        input.prefix.set_hop(hop), input.previous = previous, input.self = self;
        _keys[_size] = key;
        return _size++;
    }

    u32 _size;
    u32 _lengths[lanes];
    Key192 _keys[lanes];
    Tag64 _marks[lanes];
    Block _blocks[lanes];
    Input _inputs[lanes];
};

} // namespace pathval::mask
