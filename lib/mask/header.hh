// MASK's header (Figure 3), and the path that a packet names: docs/wire-format.md.
#pragma once
#include "lib/core/gate.hh"
#include "lib/keys/address_book.hh"
#include "lib/mask/mask.hh"

namespace pathval::mask {

enum Flag : u8 {
    selected_only = 1,
    segment_routed = 2,
    position_shift = 2, // under mask-trace, the rest is the position of the router in `id`
};

/// Whose keys mark the packet. It is also the position of that node on the path.
enum Uid : u16 { host_uid = 0, agent_uid = 1 };

struct Fields {
    u8 flag;
    u8 epoch;
    Be16 seq;
    Be16 ts; // with uid, the indicator
    Be16 uid;
    Be32 id;
};

/// The nodes of a path, from the source on.
using Route = Span<const Be32>;

struct Header {
    Prefix prefix;
    Fields fields;
    Be32 mark_src, mark_r, mark_pkt;
    Be32 timestamp;
    // The path follows: all its nodes, or only the source if a segment routing header has the rest.

    static constexpr u32 size_for(u32 nodes) {
        return rounded_up(sizeof(Header) + nodes * sizeof(Be32), 8);
    }
    Be32* nodes() { return reinterpret_cast<Be32*>(this + 1); }
    /// With the zero that may pad it.
    Route list() { return {nodes(), u32((prefix.size() - sizeof(Header)) / sizeof(Be32))}; }
};

inline Header& header_of(const Datagram& packet) {
    return overlay<Header>(packet.header());
}

/// Whether two IPv4 packets without options came by one input to the same hop of the same listed path,
/// under the same keys. Both have their whole headers.
inline bool is_like(const Datagram& packet, const Header& header, const Datagram& model) {
    const Header& other = header_of(model);
    const auto word = [](const Header& of, u32 offset) {
        u32 value;
        copy_bytes(&value, bytes_of(of) + offset, sizeof value);
        return value;
    };
    constexpr u32 indicator = sizeof(Prefix) + __builtin_offsetof(Fields, ts);
    if (packet.header_offset != sizeof(Ipv4) || packet.input != model.input ||
        word(header, 0) != word(other, 0) || header.fields.flag != other.fields.flag ||
        word(header, indicator) != word(other, indicator))
        return false;
    u64 difference = word(header, sizeof header) ^ word(other, sizeof header);
#pragma GCC unroll 4
    for (u32 at = sizeof header + sizeof(Be32), end = header.prefix.size(); at < end; at += 8) {
        u64 a, b;
        copy_bytes(&a, bytes_of(header) + at, 8), copy_bytes(&b, bytes_of(other) + at, 8);
        difference |= a ^ b;
    }
    return difference == 0;
}

/// The fields that no router changes.
struct Constants {
    Fields fields;
    Be32 timestamp;

    Constants(const Header& header, Variant variant)
        : fields(header.fields), timestamp(header.timestamp) {
        if (variant == Variant::trace)
            fields.flag &= (1 << position_shift) - 1, fields.id = nobody;
    }
};

/// Room for a route that has to be looked up.
struct RouteBuffer {
    Be32 nodes[max_hops + 1];
};

class RouteReader {
  public:
    [[nodiscard]] bool load(const Setup& setup);

    /// The route of a packet whose header has at least one node. It is empty if the flags are not
    /// this scheme's, or if it has fewer than two nodes.
    Route read(const Datagram& packet, RouteBuffer& buffer) const {
        Header& header = header_of(packet);
        const u8 flag = Constants(header, _variant).fields.flag;
        if (flag != _flag)
            return flag == (_flag | segment_routed) && _variant != Variant::trace &&
                           header.list().size() == 1
                       ? from_segments(packet, header.nodes()[0], buffer)
                       : Route();
        const Route list = header.list();
        const u32 size = list.size() - (list[list.size() - 1] == nobody);
        return size >= 2 && size <= max_hops + 1 ? Route(list.data(), size) : Route();
    }

    /// `source`, then the owner of each segment of the packet's segment routing header, if any.
    Route from_segments(const Datagram& packet, NodeId source, RouteBuffer& buffer) const;

    Variant variant() const { return _variant; }
    u8 flag() const { return _flag; }

  private:
    Variant _variant = Variant::all;
    u8 _flag = 0;
    AddressBook _addresses;
};

} // namespace pathval::mask
