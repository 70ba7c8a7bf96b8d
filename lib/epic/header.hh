// EPIC's header and MAC inputs: docs/wire-format.md.
#pragma once
#include "lib/epic/epic.hh"
#include "lib/wire/digest.hh"

namespace pathval::epic {

struct HopField {
    static constexpr u32 mark_size = 3;

    u8 segment[2];      // S_i
    u8 mark[mark_size]; // V_i

    bool has_mark(const Block& c) const {
        return ((mark[0] ^ c.bytes[0]) | (mark[1] ^ c.bytes[1]) | (mark[2] ^ c.bytes[2])) == 0;
    }
    void set_segment(const Block& sigma) { copy_bytes(segment, sigma.bytes, sizeof segment); }
    /// The source writes the first bytes of C_i, and the router the next.
    void set_mark(const Block& c, bool passed) {
        copy_bytes(mark, c.bytes + passed * mark_size, mark_size);
    }
};

/// What the destination's digest covers, beside the prefix.
struct Origin {
    SessionId session;
    Be32 timestamp;
    Be32 source;
};

struct Header {
    Prefix prefix;
    Origin origin;
    Block v_sd;
    // The hop fields follow.

    static constexpr u32 size_for(u32 hops) {
        return rounded_up(sizeof(Header) + hops * sizeof(HopField), 8);
    }
    HopField& field(u32 hop) { return reinterpret_cast<HopField*>(this + 1)[hop - 1]; }
};

inline Header& header_of(const Datagram& packet) {
    return overlay<Header>(packet.header());
}

/// What a hop's authenticator covers: sigma_i = AES(HK_i, input()).
struct HopLinks {
    u32 hop;
    NodeId previous, next;  // `next` is nobody at the destination
    const u8* last_segment; // S_(i-1), or null at hop 1

    Block input(const SessionId& session, u32 version) const {
        const u64 segment = last_segment ? last_segment[0] << 8 | last_segment[1] : 0;
        Block block = session;
        overlay<Be64>(block.bytes + 8) = u64(previous) << 32 | segment << 16 | hop << 8;
        if (version == 1) // it has no outgoing link
            return block;
        overlay<Be32>(block.bytes + 4) = next;
        block.bytes[15] = u8(version);
        return block;
    }
};

/// The node after the one at `hop`, or nobody.
inline NodeId next_node(const Path& path, u32 hop) {
    return hop < path.hops() ? path.nodes[hop + 1] : nobody;
}

/// The first of DRKey's two steps is AES(SV_i, this).
inline Block source_input(NodeId source) {
    Block input{};
    overlay<Be32>(input.bytes) = source;
    return input;
}

/// C_i = MAC(K_i, this)
struct MarkInput {
    Block sigma;
    Prefix prefix; // with hop i
    Be32 timestamp;
    Be32 length_or_source; // the payload's length; in version 1, the source's id

    void set(const Datagram& packet) {
        const Header& header = header_of(packet);
        prefix = header.prefix;
        timestamp = header.origin.timestamp;
        length_or_source =
            prefix.version() == 1 ? u32(header.origin.source) : payload_of(packet).size();
    }
};

/// The body of the destination's confirmation. With the control message's own header, it has all
/// that the source needs to compute the hop fields again.
struct Confirmation {
    Be32 payload_length;
    u8 next_header;
    HopField fields[max_hops]; // as they arrived; only the path's are sent

    static constexpr u32 size_for(u32 hops) { return sizeof(Be32) + 1 + hops * sizeof(HopField); }
};

/// V_SD for a burst. It belongs in scratch space.
class EndToEnd {
  public:
    void clear() { _digests.clear(), _size = 0; }
    void add(const Datagram& packet, const AesKey& key) {
        Header& header = header_of(packet);
        const u32 size = header.prefix.size() - sizeof header;
        _digests.add(packet, header.origin);
        _keys[_size] = &key, _lengths[_size] = sizeof(Block) + size;
        copy_bytes(_inputs[_size++].fields, &header.field(1), size);
    }
    /// The copy of a packet's hop fields that V_SD will cover.
    HopField* fields(u32 lane) { return reinterpret_cast<HopField*>(_inputs[lane].fields); }

    void compute(Hash hash) {
        _digests.compute(hash);
        for (u32 lane = 0; lane < _size; ++lane)
            _inputs[lane].digest = _digests[lane].head;
        for_each_run(_lengths, _size, [&](u32 first, u32 count) {
            crypto().cmac(_keys + first, Messages::of(_inputs + first, _lengths[first]),
                          _tags + first, count);
        });
    }
    const Block& operator[](u32 lane) const { return _tags[lane]; }

  private:
    struct Input {
        Block digest;
        u8 fields[Header::size_for(max_hops) - sizeof(Header)];
    };

    u32 _size;
    Digests _digests;
    const AesKey* _keys[max_burst];
    u32 _lengths[max_burst];
    Input _inputs[max_burst];
    Block _tags[max_burst];
};

} // namespace pathval::epic
