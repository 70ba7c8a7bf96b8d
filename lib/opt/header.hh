// OPT's header (Figure 4) and MAC inputs: docs/wire-format.md.
#pragma once
#include "lib/core/mac_chain.hh"
#include "lib/keys/topology.hh"
#include "lib/wire/digest.hh"

namespace pathval::opt {

struct Header {
    Prefix prefix;
    SessionId session;
    Block data_hash;
    Be32 timestamp;
    Be32 zero;
    Block pvf;
    // OPV_1 to OPV_n follow.

    static constexpr u32 size_for(u32 hops) { return sizeof(Header) + hops * sizeof(Block); }
    Block& opv(u32 hop) { return reinterpret_cast<Block*>(this + 1)[hop - 1]; }
};

inline Header& header_of(const Datagram& packet) {
    return overlay<Header>(packet.header());
}

/// What DataHash covers of the header, beside the prefix.
struct HashedFields {
    SessionId session;
    Be32 timestamp;
    Be32 zero;

    explicit HashedFields(const Header& h)
        : session(h.session), timestamp(h.timestamp), zero(h.zero) {}
};

/// OPV_i = MAC(K_i, this). Its first block alone gives PVF_i.
struct OpvInput {
    Block chain; // PVF_(i-1)
    Block data_hash;
    Prefix prefix; // with hop i
    Be32 timestamp;
    Be32 previous; // R_(i-1)

    void set(const Header& h, NodeId previous_hop) {
        chain = h.pvf, data_hash = h.data_hash, prefix = h.prefix, timestamp = h.timestamp;
        previous = previous_hop;
    }
};

/// The body of Equation 4's message.
struct Confirmation {
    Block pvf;
    Block data_hash;
};

struct PvfChain : MacChain<OpvInput> {
    /// Algorithm 1, line 4: PVF_0 = MAC(K_D, DataHash)
    void start_from_data_hash(u32 lanes) {
        start({inputs->data_hash.bytes, sizeof(OpvInput), sizeof(Block)}, lanes);
    }
    /// Algorithm 1, line 28: leaves PVF_(n-1) in the inputs.
    void recompute(u32 lanes) {
        start_from_data_hash(lanes);
        walk(lanes, [](u32) {});
    }
};

} // namespace pathval::opt
