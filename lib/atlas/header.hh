// Atlas's header, and what its MACs cover: docs/wire-format.md.
#pragma once
#include "lib/keys/topology.hh"
#include "lib/wire/digest.hh"

namespace pathval::atlas {

struct Tag {
    u8 number;
    u8 nodes;

    bool operator==(const Tag& other) const {
        return number == other.number && nodes == other.nodes;
    }
};

/// What the header has for one segment.
struct Fields {
    Tag tag;
    Block pvf;
    // An OPV for each node follows.

    static constexpr u32 size_for(u32 nodes) { return sizeof(Fields) + nodes * sizeof(Block); }

    /// That of the segment's node number `place`, from 0.
    Block& opv(u32 place) { return reinterpret_cast<Block*>(this + 1)[place]; }
};

struct Header {
    Prefix prefix;
    SessionId session;
    Block data_hash;
    Be32 timestamp;
    // The segments' Fields follow.

    static constexpr u32 size_for(u32 bytes_of_fields) {
        return rounded_up(sizeof(Header) + bytes_of_fields, 8);
    }

    /// The Fields that lie `offset` bytes after the first.
    Fields& fields_at(u32 offset) {
        return overlay<Fields>(reinterpret_cast<u8*>(this + 1) + offset);
    }
};

constexpr u32 least_header_size = Header::size_for(Fields::size_for(1));
constexpr u32 most_segments = (max_header_size - sizeof(Header)) / Fields::size_for(1);

inline Header& header_of(const Datagram& packet) {
    return overlay<Header>(packet.header());
}

/// Adds the digest whose first half is DataHash.
inline void add_digest(Digests& digests, const Datagram& packet) {
    const Header& header = header_of(packet);
    const struct {
        SessionId session;
        Be32 timestamp;
    } fields{header.session, header.timestamp};
    digests.add_bare(packet, fields);
}

/// seed(t) = MAC(K(D), this)
struct SeedInput {
    Block data_hash;
    Tag tag;
    u8 zeros[14];
};

/// OPV(v) = MAC(K(v), this), as in OPT. Its first block alone gives out(v).
struct OpvInput {
    Block pvf; // in(v)
    Block data_hash;
    Prefix prefix;
    Be32 timestamp;
    Be32 previous;

    void set(const Header& header, const Block& in, u32 hop, Tag tag, NodeId node_before) {
        pvf = in;
        data_hash = header.data_hash;
        prefix = header.prefix;
        prefix.set_hop(hop);
        prefix.length = tag.number; // The length itself changes on the way.
        timestamp = header.timestamp;
        previous = node_before;
    }

    static Messages pvfs(const OpvInput* inputs) { return Messages::of(inputs, sizeof(Block)); }
};

inline void xor_into(Block& sum, const Block& term) {
    const Block copy = term; // which cannot overlap `sum`, so that the loop becomes one instruction
    xor_bytes(sum.bytes, copy.bytes, sizeof(Block));
}

/// Zeroes what follows `bytes_of_fields` in a header that has the size for them.
void write_padding(Header& header, u32 bytes_of_fields);

/// Deletes all Fields but the `size` bytes from `offset` on. The packet's header moves.
void keep_fields(Datagram& packet, u32 offset, u32 size);

} // namespace pathval::atlas
