// Symphony-PR's router (section VI-K): it becomes the source of what is left of a group.
#include "lib/symphony/receiver.hh"
#include "lib/symphony/symphony.hh"

namespace pathval::symphony {
namespace {

class Router : public Aggregator {
  public:
    bool load(const Setup& setup) {
        if (setup.options.replay)
            return fail(setup.why,
                        "a symphony-pr router may have only a byte of proof for a "
                        "sequence number; leave REPLAY out, and the destination rejects replays");
        return Aggregator::load(setup) && _sampler.load(setup);
    }

    Chars reports() const override { return "reaggregated"; }
    void report(Chars, Text& out) override { out << _reaggregated.load(); }
    void reset() override { _reaggregated.store(0); }
    void inherit(Role& old) override {
        Aggregator::inherit(old);
        _reaggregated.store(static_cast<Router&>(old)._reaggregated.load());
    }

  private:
    void judge(Work& work, Context& context) override {
        Batch& batch = work.batch;
        ProofInput* const inputs = batch.chain.inputs;
        for (u32 lane = 0; lane < batch.size(); ++lane) {
            inputs[lane].read(whole_header_of(batch[lane].members[0]));
            work.keys[lane] = &key_of(batch[lane], inputs[lane]);
        }
        crypto().cmac(work.keys, Messages::of(inputs), work.vs, batch.size());
        crypto().cmac(work.keys, Messages::of(inputs, sizeof(Block)), work.sigmas, batch.size());

        u32 broken = 0; // a bit for each lane
        for (u32 lane = 0; lane < batch.size(); ++lane) {
            Group& group = batch[lane];
            if (judge_members(group, inputs[lane], work.vs[lane]) != inputs[lane].members)
                broken |= 1U << lane;
            group.hashed = !(broken >> lane & 1) && _sampler.wants(group.members[0], context);
        }
        if (!_sampler.never())
            batch.check_payloads(_hash, _sampler);
        for (u32 lane = 0; lane < batch.size(); ++lane)
            update(batch[lane], work.sigmas[lane], work);
        if (broken)
            reaggregate(batch, broken);
    }

    static const AesKey& key_of(const Group& group, const ProofInput& input) {
        return group.session->upstream.in(group.slot)[input.origin];
    }

    // "Verification of incomplete groups": a packet stands or falls by its slice of V_i. `input` and
    // `v` are the first packet's. Returns the bitmap of those that stand, which share h and sigma.
    u32 judge_members(const Group& group, ProofInput& input, Block v) const {
        const Layout layout = _sessions.layout(input.size);
        u32 standing = 0;
        for (Datagram& member : group.members) {
            const WholeHeader& header = whole_header_of(member);
            bool alike = header.sigma == input.chain &&
                         same_bytes(&header.data_hash, &input.data_hash, sizeof(Digest));
            if (!alike && standing == 0) { // the packets so far were the odd ones
                input.read(header);
                v = cmac(key_of(group, input), &input, sizeof input);
                alike = true;
            }
            if (member.require(alike && layout.carries_v(member, group.session->position, v),
                               Verdict::bad_proof))
                standing |= 1U << header.tags.order;
        }
        return standing;
    }

    // Algorithm 1's Update, and one layer off epsilon.
    static void update(const Group& group, const Block& sigma, Work& work) {
        u32 count = 0;
        for (const Datagram& member : group.members) {
            work.keys[count] = group.session->onion.in(group.slot).data();
            work.vs[count++] = whole_header_of(member).epsilon;
        }
        crypto().decrypt(work.keys, work.vs, count);
        for (u32 i = 0; i < count; ++i) {
            if (!group.members[i].ok())
                continue;
            WholeHeader& header = whole_header_of(group.members[i]);
            header.sigma = sigma, header.epsilon = work.vs[i];
            header.prefix.set_hop(group.session->position + 1);
        }
    }

    // Construction again, over the accepted packets of the `broken` lanes.
    void reaggregate(Batch& batch, u32 broken) {
        batch.keep_accepted(broken);
        batch.hash(_hash);
        for (u32 lane = 0; lane < batch.size(); ++lane) {
            const Group& group = batch[lane];
            u32 members = 0;
            for (const Datagram& member : group.members)
                members |= 1U << header_of(member).tags.order;
            for (const Datagram& member : group.members) {
                WholeHeader& header = whole_header_of(member);
                header.origin = u8(group.session->position), header.members = u16(members);
                header.data_hash = batch.data_hash(lane);
            }
            batch.chain.inputs[lane].read(whole_header_of(group.members[0]));
        }
        batch.prove(_sessions);
        _reaggregated.fetch_add(batch.size());
    }

    PayloadSampler _sampler;
    Atomic<u64> _reaggregated;
};

} // namespace

Own<Role> make_reaggregating_router(const Setup& setup) {
    return make_role<Router>(setup);
}

} // namespace pathval::symphony
