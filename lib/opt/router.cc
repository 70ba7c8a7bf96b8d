// The router of OPT and its variants. It knows its local secrets and nothing about sessions.
#include "lib/core/epoch_keys.hh"
#include "lib/core/gate.hh"
#include "lib/core/payload_sampler.hh"
#include "lib/core/replay.hh"
#include "lib/opt/header.hh"

namespace pathval::opt {
namespace {

class Router : public Role {
  public:
    bool load(const Setup& setup) {
        constexpr u32 shortest_trusted_field = 8;
        if (!_layout.load(setup))
            return false;
        if (setup.options.replay && _layout.width < shortest_trusted_field)
            return fail(setup.why,
                        "this router has too little proof for a sequence number; leave REPLAY "
                        "out, and the destination rejects replays");
        return _sv.load(setup, "sv", {}, 1) &&
               _second_sv.load(setup, "svd", {}, _layout.variant == Variant::extended) &&
               _gate.load(setup) && _sampler.load(setup) &&
               (!setup.options.replay || (_replays = ReplayTable::of(setup)));
    }

    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        work.packets.clear();
        for (Datagram& packet : burst)
            if (admit(packet, context.now))
                work.packets.add(packet);
        derive_keys<&Common::session>(work, _sv);
        if (_layout.has_opvs())
            verify_opvs(work);
        else if (_layout.variant == Variant::origin)
            verify_ovs(work);
        else
            trace<&Header::pvf>(work, work.pvfs);
        if (_layout.variant == Variant::extended) {
            derive_keys<&ExtendedHeader::second_session>(work, _second_sv);
            trace<&ExtendedHeader::second_pvf>(work, work.tags);
        }
        if (!_sampler.never())
            check_payloads(work, context);
        for (u32 lane = 0; lane < work.packets.size(); ++lane)
            update(work.packets[lane], work.pvfs[lane], work.tags[lane], context.now);
    }

  private:
    struct Work {
        Block keys[max_burst], tags[max_burst], pvfs[max_burst];
        OpvInput inputs[max_burst];
        TraceInput traced[max_burst];
        const AesKey* secrets[max_burst];
        Selection packets, sampled;
        Digests digests;
    };

    bool admit(Datagram& packet, u64 now) const {
        if (!_gate.admit(packet, _layout.size_for(1)))
            return false;
        const Common& header = header_of<Common>(packet);
        const u32 hop = header.prefix.hop();
        const bool has_next_hop =
            hop < max_hops && _layout.size_for(hop + 1) <= header.prefix.size();
        return _gate.fresh(packet, header.timestamp, now) &&
               packet.require(hop >= 1 && has_next_hop, Verdict::wrong_hop);
    }

    // K_i = F(SV, SessionID)
    template <auto session>
    void derive_keys(Work& work, const EpochKeys& secret) const {
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            work.secrets[lane] = secret.in(_gate.slot(work.packets[lane])).data();
            work.keys[lane] = header_of<ExtendedHeader>(work.packets[lane]).*session;
        }
        crypto().encrypt(work.secrets, work.keys, work.packets.size());
    }

    // Algorithm 1, lines 17-19
    void verify_opvs(Work& work) const {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane)
            work.inputs[lane].set(header_of(work.packets[lane]),
                                  _gate.previous_hop(work.packets[lane]));
        crypto().cmac_fresh(work.keys, Messages::of(work.inputs), work.tags, work.pvfs, lanes);
        require_fields(work);
    }

    // Section 5.1
    void verify_ovs(Work& work) const {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane)
            work.inputs[lane].set_for_ov(header_of<Common>(work.packets[lane]));
        crypto().cmac_fresh(work.keys, OpvInput::for_ovs(work.inputs), work.tags, nullptr, lanes);
        require_fields(work);
    }

    void require_fields(Work& work) const {
        for (u32 lane = 0; lane < work.packets.size(); ++lane)
            work.packets[lane].require(_layout.carries(work.packets[lane], work.tags[lane]),
                                       Verdict::bad_proof);
    }

    // Equation 2
    template <auto pvf>
    static void trace(Work& work, Block* next_pvfs) {
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            const ExtendedHeader& header = header_of<ExtendedHeader>(work.packets[lane]);
            work.traced[lane] = {header.data_hash, header.*pvf};
        }
        crypto().cmac_fresh(work.keys, Messages::of(work.traced), next_pvfs, nullptr,
                            work.packets.size());
    }

    // Section 8, "Efficient packet content authentication"
    void check_payloads(Work& work, Context& context) {
        work.sampled.clear();
        work.digests.clear();
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            Datagram& packet = work.packets[lane];
            if (packet.ok() && _sampler.wants(packet, context)) {
                work.sampled.add(packet);
                _layout.add_digest(work.digests, packet);
            }
        }
        work.digests.compute(_layout.hash);
        for (u32 i = 0; i < work.sampled.size(); ++i) {
            Datagram& packet = work.sampled[i];
            const bool intact = work.digests[i].head == header_of<Common>(packet).data_hash;
            _sampler.record(packet, packet.require(intact, wrong_digest(packet)));
        }
    }

    void update(Datagram& packet, const Block& pvf, const Block& second_pvf, u64 now) const {
        Common& header = header_of<Common>(packet);
        if (!packet.ok() ||
            (_replays && !_replays->check(packet, header.session, header.timestamp, now)))
            return;
        if (_layout.variant != Variant::origin)
            header_of(packet).pvf = pvf;
        if (_layout.variant == Variant::extended)
            header_of<ExtendedHeader>(packet).second_pvf = second_pvf;
        header.prefix.set_hop(header.prefix.hop() + 1);
    }

    Layout _layout;
    EpochKeys _sv, _second_sv;
    Gate _gate;
    PayloadSampler _sampler;
    ReplayTable* _replays = nullptr;
};

} // namespace

Own<Role> make_router(const Setup& setup) {
    return make_role<Router>(setup);
}

} // namespace pathval::opt
