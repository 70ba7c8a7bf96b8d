// What all nodes of a network must agree on, beside the scheme. It is never taken from a packet.
#pragma once
#include "lib/keys/topology.hh"
#include "lib/wire/digest.hh"

namespace pathval {

enum class Mac : u8 { aes, siphash, two_em };

/// A scheme ignores what it has no use for.
struct Tuning {
    static constexpr i64 unset = -1;

    i64 group = unset;
    u32 bits = 0;
    Mac mac = Mac::aes;
    Hash hash = Hash::sha256;
    u32 field = 16; // bytes in each of OriginValidation's fields

    u32 slot_ms = 60000;      // how long a MASK router's dynamic key lasts
    u32 epoch_packets = 4096; // a MASK epoch has from this many packets to twice as many
    const Map<NodeId, u32>* weights = nullptr;

    bool checks_addresses = true;

    u32 group_or(u32 default_group) const { return group == unset ? default_group : u32(group); }

    /// A router's share of the packets that MASK verifies, against the others on a path.
    u32 weight_of(NodeId router) const {
        const u32* const weight = weights ? weights->find(router) : nullptr;
        return weight ? *weight : 1;
    }
};

} // namespace pathval
