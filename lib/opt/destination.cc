// OPT's destination.
#include "lib/core/control.hh"
#include "lib/core/host_sessions.hh"
#include "lib/opt/header.hh"
#include "lib/opt/opt.hh"

namespace pathval::opt {
namespace {

class Destination : public Role {
  public:
    bool load(const Setup& setup) {
        _hash = setup.tuning.hash;
        _confirms = setup.options.outputs > reply_output;
        return _gate.load(setup) && _sessions.load(setup, "hops") &&
               (_replays = ReplayTable::of(setup));
    }

    // Algorithm 1, lines 25-36
    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        PvfChain& chain = work.chain;
        work.packets.clear();
        for (Datagram& packet : burst)
            if (const HostSession* const session = admit(packet, context.now)) {
                const u32 lane = work.packets.add(packet);
                work.sessions[lane] = session;
                chain.keys[lane] = session->keys.in(_gate.slot(packet));
                chain.inputs[lane].set(header_of(packet), _gate.previous_hop(packet));
            }
        const u32 lanes = work.packets.size();
        chain.recompute(lanes);
        chain.mac_with_last_key(Messages::of(chain.inputs), lanes);

        work.digests.clear();
        for (u32 lane = 0; lane < lanes; ++lane) {
            Datagram& packet = work.packets[lane];
            Header& header = header_of(packet);
            packet.require(chain.inputs[lane].chain == header.pvf, Verdict::bad_proof);
            if (packet.require(chain.tags[lane] == header.opv(header.prefix.hop()),
                               Verdict::bad_proof))
                work.digests.add(packet, HashedFields(header));
        }
        work.digests.compute(_hash);
        for (u32 lane = 0, hashed = 0; lane < lanes; ++lane)
            if (work.packets[lane].ok())
                deliver(work.packets[lane], *work.sessions[lane], work.digests[hashed++], context);
    }

  private:
    struct Work {
        Selection packets;
        const HostSession* sessions[max_burst];
        Digests digests;
        PvfChain chain;
    };

    const HostSession* admit(Datagram& packet, u64 now) const {
        if (!_gate.admit(packet, Header::size_for(1)))
            return nullptr;
        const Header& header = header_of(packet);
        const HostSession* const session = _sessions.find(packet, header.session);
        const bool admitted =
            session && _gate.fresh(packet, header.timestamp, now) &&
            packet.require(header.prefix.size() == Header::size_for(session->hops()),
                           Verdict::malformed) &&
            packet.require(header.prefix.hop() == session->hops(), Verdict::wrong_hop);
        return admitted ? session : nullptr;
    }

    void deliver(Datagram& packet, const HostSession& session, const Digest& digest,
                 Context& context) {
        const Header& header = header_of(packet);
        if (!packet.require(digest.head == header.data_hash, wrong_digest(packet)) ||
            !_replays->check(packet, session.id, header.timestamp, context.now))
            return;
        if (_confirms) { // Equation 4
            const Confirmation body{header.pvf, header.data_hash};
            send_control(packet, session.id, header.prefix.sequence, header.timestamp,
                         session.control_keys[_gate.slot(packet)], {bytes_of(body), sizeof body},
                         context);
        }
        remove_header(packet);
    }

    Hash _hash = Hash::sha256;
    bool _confirms = false;
    Gate _gate;
    HostSessions _sessions;
    ReplayTable* _replays = nullptr;
};

} // namespace

Own<Role> make_destination(const Setup& setup) {
    return make_role<Destination>(setup);
}

} // namespace pathval::opt
