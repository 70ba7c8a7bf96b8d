// Groups that are ready to be proved or verified together. Group i is lane i of the kernels.
#pragma once
#include "lib/core/mac_chain.hh"
#include "lib/symphony/member_proofs.hh"
#include "lib/symphony/sessions.hh"

namespace pathval::symphony {

struct Group {
    const Session* session;
    Burst members; // by rising OrderTag
    u32 slot;      // of its keys
    bool hashed;   // whether hash() is to hash it

    bool ok() const { return members[0].ok(); }
    bool require(bool condition, Verdict otherwise) const {
        if (!condition)
            for (Datagram& member : members)
                member.require(false, otherwise);
        return ok();
    }
};

/// It belongs in scratch space.
class Batch {
  public:
    void clear() { _groups = _packets = 0; }
    /// Whether there is no room for one more group of any size.
    bool full() const { return _groups == max_burst || _packets + largest_group > capacity; }

    /// Adds a group of the packets in those `cells` that have one, and empties the cells.
    Group& gather(const Session& session, u32 slot, Burst cells) {
        Datagram* const first = _packet + _packets;
        Datagram* end = first;
        for (Datagram& cell : cells)
            if (cell.data)
                *end++ = cell, cell.data = nullptr;
        _packets += end - first;
        return _group[_groups++] = {&session, {first, u32(end - first)}, slot, false};
    }

    u32 size() const { return _groups; }
    Group& operator[](u32 lane) { return _group[lane]; }
    Span<Group> groups() { return {_group, _groups}; }
    Burst packets() { return {_packet, _packets}; }

    /// Takes the digest of each member, and the DataHash, of the groups marked `hashed`.
    void hash(Hash algorithm);
    const Digest& data_hash(u32 lane) const { return _data_hashes[lane]; }
    const Digest& digest(const Datagram& member) const { return _digests[&member - _packet]; }

    /// After hash(): rejects a group unless its DataHash is the one in chain.inputs.
    bool check_data_hash(u32 lane) const;

    /// Leaves as groups, marked `hashed`, only the accepted members of the lanes in a bitmap.
    /// The other packets stay in packets().
    void keep_accepted(u32 lanes);

    /// Algorithm 1, lines 16-23, for every group: computes sigma and the V_i of all later nodes from
    /// chain.inputs, and divides them among the members.
    void prove(const Sessions& sessions);

    MacChain<ProofInput> chain;

  private:
    static constexpr u32 capacity = largest_group + 4 * max_burst;

    void digest_members(Hash algorithm);
    void write_v(const Group& group, const Layout& layout, u32 hop, const Block& v);

    u32 _groups, _packets;
    Group _group[max_burst];
    Datagram _packet[capacity];
    Digest _digests[capacity];
    Digest _data_hashes[max_burst];
    HashJob _jobs[max_burst];
    Digests _digester;
    MemberProofs _member_proofs;
};

} // namespace pathval::symphony
