// Symphony-PR's destination (section VI-K). It judges each packet alone, so it holds none.
#include "lib/core/replay.hh"
#include "lib/symphony/receiver.hh"
#include "lib/symphony/symphony.hh"

namespace pathval::symphony {
namespace {

class Destination : public Receiver {
  public:
    bool load(const Setup& setup) {
        return Receiver::load(setup) && (_replays = ReplayTable::of(setup));
    }

    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        work.packets.clear();
        work.digests.clear();
        const Session* session = nullptr;
        for (Datagram& packet : burst)
            if ((session = admit(packet, session, context.now)))
                enter(packet, *session, work);
        const u32 lanes = work.packets.size();

        work.digests.compute(_hash);
        for (u32 lane = 0; lane < lanes; ++lane)
            work.bindings[lane] = {work.digests[lane], work.inputs[lane].timestamp, {}};
        crypto().cmac(work.origin_keys, Messages::of(work.inputs), work.vs, lanes);
        crypto().decrypt(work.onion_keys, work.epsilons, lanes); // Equation 10
        crypto().cmac(work.source_keys, Messages::of(work.bindings), work.deltas,
                      lanes); // Equation 9

        for (u32 lane = 0; lane < lanes; ++lane) {
            Datagram& packet = work.packets[lane];
            const WholeHeader& header = whole_header_of(packet);
            const bool last_hop = _sessions.layout(header.tags.size)
                                      .carries_v(packet, header.prefix.hop(), work.vs[lane]);
            if (packet.require(last_hop && work.epsilons[lane] == header.delta,
                               Verdict::bad_proof) &&
                packet.require(work.deltas[lane] == header.delta, wrong_digest(packet)) &&
                _replays->check(packet, header.tags.session, header.time, context.now))
                remove_header(packet);
        }
    }

  private:
    struct Work {
        Selection packets;
        Digests digests;
        ProofInput inputs[max_burst];
        DeltaInput bindings[max_burst];
        const AesKey *origin_keys[max_burst], *source_keys[max_burst], *onion_keys[max_burst];
        Block vs[max_burst], deltas[max_burst], epsilons[max_burst];
    };

    void enter(Datagram& packet, const Session& session, Work& work) const {
        const WholeHeader& header = whole_header_of(packet);
        const u32 lane = work.packets.add(packet), slot = _gate.slot(packet);
        work.digests.add(packet, header.tags);
        work.inputs[lane].read(header);
        work.epsilons[lane] = header.epsilon;
        work.origin_keys[lane] = &session.upstream.in(slot)[header.origin];
        work.source_keys[lane] = &session.upstream.in(slot)[0];
        work.onion_keys[lane] = &session.onion.in(slot)[0];
    }

    ReplayTable* _replays = nullptr;
};

} // namespace

Own<Role> make_reaggregating_destination(const Setup& setup) {
    return make_role<Destination>(setup);
}

} // namespace pathval::symphony
