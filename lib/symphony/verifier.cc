// Symphony's router and destination.
#include "lib/core/replay.hh"
#include "lib/symphony/receiver.hh"
#include "lib/symphony/symphony.hh"

namespace pathval::symphony {
namespace {

class Verifier : public Aggregator {
  public:
    bool load(const Setup& setup) {
        _delivers = setup.duty == Duty::destination;
        return Aggregator::load(setup) && _sampler.load(setup) &&
               (!(_delivers || setup.options.replay) || (_replays = ReplayTable::of(setup)));
    }

  private:
    // Algorithm 1, Verification
    void judge(Work& work, Context& context) override {
        Batch& batch = work.batch;
        ProofInput* const inputs = batch.chain.inputs;
        for (u32 lane = 0; lane < batch.size(); ++lane) {
            const Group& group = batch[lane];
            group.require(merge(group, inputs[lane]), Verdict::bad_proof);
            group.require(_gate.allows(inputs[lane].timestamp, context.now), Verdict::stale);
            work.keys[lane] = group.session->upstream.in(group.slot).data();
        }
        crypto().cmac(work.keys, Messages::of(inputs), work.vs, batch.size());
        crypto().cmac(work.keys, Messages::of(inputs, sizeof(Block)), work.sigmas, batch.size());
        for (u32 lane = 0; lane < batch.size(); ++lane) {
            Group& group = batch[lane];
            group.hashed = group.require(carries(group, work.vs[lane]), Verdict::bad_proof) &&
                           _sampler.wants(group.members[0], context);
        }
        if (!_sampler.never())
            batch.check_payloads(_hash, _sampler);
        for (u32 lane = 0; lane < batch.size(); ++lane)
            if (batch[lane].ok())
                accept(batch[lane], inputs[lane].timestamp, work.sigmas[lane], context.now);
    }

    // Puts h and sigma together from their slices. False if slices that overlap disagree.
    bool merge(const Group& group, ProofInput& input) const {
        const Layout layout = _sessions.layout(group.members.size());
        input.identify(header_of(group.members[0]));
        input.timestamp = header_of(group.members[0]).timestamp();
        for (u32 order = 0; order < group.members.size(); ++order) {
            const u8* const header = group.members[order].header();
            layout.hash.read(header + layout.hash_offset(order), input.data_hash, order);
            layout.proof.read(header + layout.sigma_offset(order), input.chain, order);
        }
        bool agree = true;
        for (u32 order = 0; layout.proof.overlaps() && order < group.members.size(); ++order) {
            const u8* const header = group.members[order].header();
            agree &=
                layout.hash.matches(header + layout.hash_offset(order), input.data_hash, order);
            agree &= layout.proof.matches(header + layout.sigma_offset(order), input.chain, order);
        }
        return agree;
    }

    bool carries(const Group& group, const Block& v) const {
        const Layout layout = _sessions.layout(group.members.size());
        bool all = true;
        for (const Datagram& member : group.members)
            all &= layout.carries_v(member, group.session->position, v);
        return all;
    }

    // Algorithm 1, Update
    void accept(const Group& group, u32 timestamp, const Block& sigma, u64 now) const {
        const Layout layout = _sessions.layout(group.members.size());
        for (Datagram& member : group.members) {
            if (_replays && !_replays->check(member, group.session->id, timestamp, now))
                continue;
            if (_delivers) {
                remove_header(member);
            } else {
                layout.write_sigma(member, sigma);
                prefix_of(member).set_hop(group.session->position + 1);
            }
        }
    }

    bool _delivers = false;
    PayloadSampler _sampler;
    ReplayTable* _replays = nullptr;
};

} // namespace

Own<Role> make_verifier(const Setup& setup) {
    return make_role<Verifier>(setup);
}

} // namespace pathval::symphony
