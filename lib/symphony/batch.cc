#include "lib/symphony/batch.hh"

namespace pathval::symphony {

void Batch::digest_members(Hash algorithm) {
    Selection pending;
    const auto finish = [&] {
        _digester.compute(algorithm);
        for (u32 i = 0; i < pending.size(); ++i)
            _digests[&pending[i] - _packet] = _digester[i];
        pending.clear();
        _digester.clear();
    };
    _digester.clear();
    for (const Group& group : groups())
        for (Datagram& member : group.hashed ? group.members : Burst()) {
            _digester.add(member, header_of(member).tags);
            if (pending.add(member) + 1 == max_burst)
                finish();
        }
    finish();
}

// DataHash = H(digest(P_1) || ... || digest(P_m)): unlike H(GP), it fixes where each packet ends,
// and lets the payloads be hashed side by side.
void Batch::hash(Hash algorithm) {
    digest_members(algorithm);
    u32 jobs = 0;
    for (const Group& group : groups())
        if (group.hashed) {
            const u8* const digests = bytes_of(digest(group.members[0]));
            _jobs[jobs++] = {digests, digests, group.members.size() * u32(sizeof(Digest)), 0};
        }
    hash_all(algorithm, _jobs, _data_hashes, jobs);
    for (u32 lane = _groups; lane-- > 0;)
        if (_group[lane].hashed)
            _data_hashes[lane] = _data_hashes[--jobs];
}

bool Batch::check_data_hash(u32 lane) const {
    if (same_secret(&data_hash(lane), &chain.inputs[lane].data_hash, sizeof(Digest)))
        return true;
    for (Datagram& member : _group[lane].members)
        if (member.ok())
            member.reject(wrong_digest(member));
    return false;
}

void Batch::keep_accepted(u32 lanes) {
    u32 kept = 0;
    for (u32 lane = 0; lane < _groups; ++lane) {
        if (!(lanes >> lane & 1))
            continue;
        const Group group = _group[lane];
        u32 accepted = 0;
        for (Datagram& member : group.members)
            if (const Datagram packet = member; packet.ok()) {
                member = group.members[accepted];
                group.members[accepted++] = packet;
            }
        if (accepted > 0)
            _group[kept++] = {group.session, {group.members.data(), accepted}, group.slot, true};
    }
    _groups = kept;
}

void Batch::write_v(const Group& group, const Layout& layout, u32 hop, const Block& v) {
    if (!layout.whole) {
        for (const Datagram& member : group.members)
            layout.write_v(member, hop, v);
        return;
    }
    _member_proofs.compute_for(group.members, v);
    for (u32 i = 0; i < group.members.size(); ++i)
        layout.write_v(group.members[i], hop, _member_proofs[i]);
}

void Batch::prove(const Sessions& sessions) {
    for (u32 lane = 0; lane < _groups; ++lane)
        chain.keys[lane] = _group[lane].session->downstream.in(_group[lane].slot);
    chain.start(ProofInput::h_of(chain.inputs), _groups);
    for (u32 lane = 0; lane < _groups; ++lane) {
        const Layout layout = sessions.layout(chain.inputs[lane].size);
        for (const Datagram& member : _group[lane].members)
            layout.write_sigma(member, chain.inputs[lane].chain);
    }
    chain.walk(_groups, [&](u32 step) {
        chain.mac(step, Messages::of(chain.inputs), _groups);
        for (u32 lane = 0; lane < _groups; ++lane) {
            const Group& group = _group[lane];
            const Layout layout = sessions.layout(chain.inputs[lane].size);
            const u32 hop = group.session->position + step;
            if (hop <= group.session->hops)
                write_v(group, layout, hop, chain.tags[lane]);
        }
    });
}

} // namespace pathval::symphony
