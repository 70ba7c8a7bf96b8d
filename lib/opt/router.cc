// OPT's router. It knows its local secret and nothing about sessions.
#include "lib/core/gate.hh"
#include "lib/core/payload_sampler.hh"
#include "lib/core/replay.hh"
#include "lib/opt/header.hh"
#include "lib/opt/opt.hh"

namespace pathval::opt {
namespace {

class Router : public Role {
  public:
    bool load(const Setup& setup) {
        _hash = setup.tuning.hash;
        for (u32 slot = 0; slot < Epochs::slots; ++slot)
            if (!setup.keys.expand({"sv", setup.keys.epochs.at(slot)}, &_sv[slot], 1, setup.why))
                return false;
        return _gate.load(setup) && _sampler.load(setup) &&
               (!setup.options.replay || (_replays = ReplayTable::of(setup)));
    }

    // Algorithm 1, lines 15-24
    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        work.packets.clear();
        for (Datagram& packet : burst)
            if (admit(packet, context.now)) {
                const u32 lane = work.packets.add(packet);
                work.secrets[lane] = &_sv[_gate.slot(packet)];
                work.keys[lane] = header_of(packet).session;
                work.inputs[lane].set(header_of(packet), _gate.previous_hop(packet));
            }
        const u32 lanes = work.packets.size();
        crypto().encrypt(work.secrets, work.keys, lanes); // K_i = F(SV, SessionID)
        crypto().cmac_fresh(work.keys, Messages::of(work.inputs), work.opvs, work.pvfs, lanes);

        for (u32 lane = 0; lane < lanes; ++lane) {
            Header& header = header_of(work.packets[lane]);
            work.packets[lane].require(work.opvs[lane] == header.opv(header.prefix.hop()),
                                       Verdict::bad_proof);
        }
        if (!_sampler.never())
            check_payloads(work, context);
        for (u32 lane = 0; lane < lanes; ++lane)
            update(work.packets[lane], work.pvfs[lane], context.now);
    }

  private:
    struct Work {
        Block keys[max_burst], opvs[max_burst], pvfs[max_burst];
        OpvInput inputs[max_burst];
        const AesKey* secrets[max_burst];
        Selection packets, sampled;
        Digests digests;
    };

    bool admit(Datagram& packet, u64 now) const {
        if (!_gate.admit(packet, Header::size_for(1)))
            return false;
        const Header& header = header_of(packet);
        const u32 hop = header.prefix.hop();
        const bool has_next_hop =
            hop < max_hops && Header::size_for(hop + 1) <= header.prefix.size();
        return _gate.fresh(packet, header.timestamp, now) &&
               packet.require(hop >= 1 && has_next_hop, Verdict::wrong_hop);
    }

    // Section 8, "Efficient packet content authentication"
    void check_payloads(Work& work, Context& context) {
        work.sampled.clear();
        work.digests.clear();
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            Datagram& packet = work.packets[lane];
            if (packet.ok() && _sampler.wants(packet, context)) {
                work.sampled.add(packet);
                work.digests.add(packet, HashedFields(header_of(packet)));
            }
        }
        work.digests.compute(_hash);
        for (u32 i = 0; i < work.sampled.size(); ++i) {
            Datagram& packet = work.sampled[i];
            const bool intact = work.digests[i].head == header_of(packet).data_hash;
            _sampler.record(packet, packet.require(intact, wrong_digest(packet)));
        }
    }

    void update(Datagram& packet, const Block& pvf, u64 now) const {
        Header& header = header_of(packet);
        if (!packet.ok() ||
            (_replays && !_replays->check(packet, header.session, header.timestamp, now)))
            return;
        header.pvf = pvf;
        header.prefix.set_hop(header.prefix.hop() + 1);
    }

    AesKey _sv[Epochs::slots];
    Gate _gate;
    PayloadSampler _sampler;
    ReplayTable* _replays = nullptr;
    Hash _hash = Hash::sha256;
};

} // namespace

Own<Role> make_router(const Setup& setup) {
    return make_role<Router>(setup);
}

} // namespace pathval::opt
