// OPT's source.
#include "lib/core/control.hh"
#include "lib/core/host_sessions.hh"
#include "lib/core/sender.hh"
#include "lib/opt/header.hh"
#include "lib/opt/opt.hh"

namespace pathval::opt {
namespace {

class Source : public Role {
  public:
    bool load(const Setup& setup) {
        _hash = setup.tuning.hash;
        return _sender.load(setup) && _sessions.load(setup, "hops") && _control.load(setup);
    }

    u32 overhead() const override { return Header::size_for(_sessions.most_hops()); }

    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        work.packets.clear();
        work.digests.clear();
        if (burst[0].input == control_input) {
            for (Datagram& packet : burst)
                check_confirmation(packet, work.chain, context.now);
            return;
        }
        for (Datagram& packet : burst)
            open_header(packet, work, context);
        work.digests.compute(_hash);
        prove(work);
    }

  private:
    struct Work {
        Selection packets;
        const HostSession* sessions[max_burst];
        Digests digests;
        PvfChain chain;
    };

    // Algorithm 1, lines 3 and 13
    void open_header(Datagram& packet, Work& work, Context& context) {
        Sender::Target* const target = _sender.route(packet);
        if (!target)
            return;
        const u32 number = target->next_session();
        const HostSession& session = _sessions[number];
        const u32 size = Header::size_for(session.hops());
        if (!_sender.fits(packet, size) || !context.reserve(packet, size))
            return;
        const Stamp stamp = _sender.stamp(number, context.now);
        _sender.open_header(packet, size, stamp.sequence);
        Header& header = header_of(packet);
        header.session = session.id;
        header.timestamp = stamp.timestamp;
        header.zero = 0;
        work.digests.add(packet, HashedFields(header));
        work.sessions[work.packets.add(packet)] = &session;
    }

    // Algorithm 1, lines 2 and 4-12
    static void prove(Work& work) {
        PvfChain& chain = work.chain;
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane) {
            Header& header = header_of(work.packets[lane]);
            header.data_hash = work.digests[lane].head;
            chain.inputs[lane].set(header, nobody);
            chain.keys[lane] = work.sessions[lane]->keys.in(Epochs::current_slot);
        }
        chain.start_from_data_hash(lanes);
        for (u32 lane = 0; lane < lanes; ++lane)
            header_of(work.packets[lane]).pvf = chain.inputs[lane].chain;

        chain.walk(lanes, [&](u32 hop) {
            for (u32 lane = 0; lane < lanes; ++lane) {
                const HostSession& session = *work.sessions[lane];
                chain.inputs[lane].prefix.set_hop(hop);
                chain.inputs[lane].previous = session.nodes[smaller(hop, session.hops()) - 1];
            }
            chain.mac(hop, Messages::of(chain.inputs), lanes);
            for (u32 lane = 0; lane < lanes; ++lane)
                if (hop <= work.sessions[lane]->hops())
                    header_of(work.packets[lane]).opv(hop) = chain.tags[lane];
        });
    }

    // Section 5.2, "PathTrace for source"
    void check_confirmation(Datagram& packet, PvfChain& chain, u64 now) {
        const ControlHeader* const header = _control.admit(packet, now);
        const HostSession* const session =
            header ? _sessions.find(packet, header->session) : nullptr;
        u8 body[sizeof(Confirmation)];
        if (!session ||
            !_control.open(packet, session->control_keys[_control.slot(packet)], body, now))
            return;
        const Confirmation& confirmation = overlay<Confirmation>(body);
        chain.keys[0] = session->keys.in(_control.slot(packet));
        chain.inputs[0].data_hash = confirmation.data_hash;
        chain.recompute(1);
        packet.verdict =
            chain.inputs[0].chain == confirmation.pvf ? Verdict::absorbed : Verdict::bad_proof;
    }

    Hash _hash = Hash::sha256;
    Sender _sender;
    HostSessions _sessions;
    ControlReceiver _control;
};

} // namespace

Own<Role> make_source(const Setup& setup) {
    return make_role<Source>(setup);
}

} // namespace pathval::opt
