// The checks that every router and destination makes before it looks at a proof.
#pragma once
#include "lib/core/scheme.hh"
#include "lib/wire/ip.hh"

namespace pathval {

class Gate {
  public:
    [[nodiscard]] bool load(const Setup& setup);

    /// Whether this is a data packet of our scheme, under keys in force, whose header has at least
    /// `least_size` bytes. Any other packet gets its verdict here, control messages included.
    bool admit(Datagram& packet, u32 least_size) const {
        return parse_ip(packet) && (protocol_of(packet) == data_protocol || turn_away(packet)) &&
               readable(packet, least_size);
    }

    /// The checks of the prefix alone, for a packet that parse_ip() accepted.
    bool readable(Datagram& packet, u32 least_size) const {
        const u32 room = packet.length - packet.header_offset;
        const Prefix& prefix = prefix_of(packet);
        if (__builtin_expect(room < least_size || !prefix.is_scheme(_code) ||
                                 prefix.size() < least_size || prefix.size() > room,
                             false))
            return reject_unreadable(packet);
        return packet.require(slot(packet) < Epochs::slots, Verdict::stale);
    }

    bool allows(u32 timestamp, u64 now) const { return _freshness.allows(timestamp, now); }
    bool fresh(Datagram& packet, u32 timestamp, u64 now) const {
        return packet.require(allows(timestamp, now), Verdict::stale);
    }

    /// Which of the three epochs' keys an admitted packet is under.
    u32 slot(const Datagram& packet) const { return slot_of_tag(prefix_of(packet).epoch_tag()); }
    u32 slot_of_tag(u32 tag) const { return _epochs.slot_of(tag); }
    NodeId previous_hop(const Datagram& packet) const { return _from[packet.input]; }

    /// For a node that knows the path: requires the packet to have come from `previous`.
    bool came_from(Datagram& packet, NodeId previous) const {
        if (_links_checked) // so that rejections still count against the right neighbour
            packet.input = u16(_from.index_of(previous));
        return packet.require(previous_hop(packet) == previous, Verdict::wrong_hop);
    }

  private:
    bool turn_away(Datagram& packet) const;
    bool reject_unreadable(Datagram& packet) const;

    u32 _code = 0;
    Epochs _epochs;
    Freshness _freshness;
    Array<NodeId> _from;
    Duty _duty = Duty::router;
    u32 _outputs = 0;
    bool _links_checked = false;
};

} // namespace pathval
