// EPIC's router and destination. Both check their own hop field, from two secrets and the packet alone.
#include "lib/core/epoch_keys.hh"
#include "lib/core/gate.hh"
#include "lib/core/replay.hh"
#include "lib/epic/header.hh"

namespace pathval::epic {
namespace {

class Receiver : public Role {
  public:
    bool load(const Setup& setup) {
        return _hop_key.load(setup, "hk", {}, 1) && _sv.load(setup, "sv", {}, 1) &&
               _gate.load(setup);
    }

  protected:
    struct Work {
        Selection packets;
        const AesKey* secrets[2 * max_burst];
        Block derived[2 *
                      max_burst]; // the keys for the sources' networks, then the hop authenticators
        Block keys[max_burst], marks[max_burst];
        MarkInput inputs[max_burst];
        EndToEnd end_to_end;
    };

    /// Leaves each C_i in work.marks.
    void verify_marks(Work& work) const {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane) {
            const Datagram& packet = work.packets[lane];
            Header& header = header_of(packet);
            const u32 hop = header.prefix.hop(), slot = _gate.slot(packet);
            work.secrets[lane] = _sv.in(slot).data();
            work.derived[lane] = source_input(header.origin.source);
            work.secrets[lanes + lane] = _hop_key.in(slot).data();
            work.derived[lanes + lane] =
                authenticator_input(header.origin.session, _gate.previous_hop(packet),
                                    hop > 1 ? header.field(hop - 1).segment : nullptr, hop);
            work.keys[lane] = header.origin.session;
            work.inputs[lane].set(header);
        }
        crypto().encrypt(work.secrets, work.derived, 2 * lanes);
        crypto().encrypt_fresh(work.derived, work.keys, lanes);
        for (u32 lane = 0; lane < lanes; ++lane)
            work.inputs[lane].sigma = work.derived[lanes + lane];
        crypto().cmac_fresh(work.keys, Messages::of(work.inputs), work.marks, nullptr, lanes);
        for (u32 lane = 0; lane < lanes; ++lane) {
            Header& header = header_of(work.packets[lane]);
            work.packets[lane].require(same_secret(header.field(header.prefix.hop()).mark,
                                                   &work.marks[lane], HopField::mark_size),
                                       Verdict::bad_proof);
        }
    }

    Gate _gate;
    ReplayTable* _replays = nullptr;

  private:
    EpochKeys _hop_key, _sv;
};

class Router : public Receiver {
  public:
    bool load(const Setup& setup) {
        if (setup.options.payload == PayloadPolicy::always ||
            setup.options.payload == PayloadPolicy::adaptive)
            return fail(setup.why, "an EPIC router has no proof of the payload; leave PAYLOAD out");
        return Receiver::load(setup) &&
               (!setup.options.replay || (_replays = ReplayTable::of(setup)));
    }

    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        work.packets.clear();
        for (Datagram& packet : burst)
            if (admit(packet, context.now))
                work.packets.add(packet);
        verify_marks(work);
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            Datagram& packet = work.packets[lane];
            Header& header = header_of(packet);
            if (!packet.ok() ||
                (_replays && !_replays->check(packet, header.origin.session,
                                              header.origin.timestamp, context.now)))
                continue;
            header.field(header.prefix.hop()).set_mark(work.marks[lane], true);
            header.prefix.set_hop(header.prefix.hop() + 1);
        }
    }

  private:
    bool admit(Datagram& packet, u64 now) const {
        if (!_gate.admit(packet, Header::size_for(1)))
            return false;
        const Header& header = header_of(packet);
        const u32 hop = header.prefix.hop();
        return _gate.fresh(packet, header.origin.timestamp, now) &&
               packet.require(hop >= 1 && hop < max_hops &&
                                  Header::size_for(hop + 1) <= header.prefix.size(),
                              Verdict::wrong_hop);
    }
};

class Destination : public Receiver {
  public:
    bool load(const Setup& setup) {
        _hash = setup.tuning.hash;
        for (const Path& path : setup.paths()) {
            if (!setup.serves(path) || _sessions.find(path.session))
                continue;
            Session* const session = _sessions.insert(path.session);
            if (!session || !session->host_key.load(setup, "host", path.session, 1))
                return false;
            session->hops = path.hops();
        }
        return Receiver::load(setup) && (_replays = ReplayTable::of(setup));
    }

    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        const Session* sessions[max_burst];
        work.packets.clear();
        for (Datagram& packet : burst)
            if (const Session* const session = admit(packet, context.now))
                sessions[work.packets.add(packet)] = session;
        verify_marks(work);

        const u32 lanes = work.packets.size();
        work.end_to_end.clear();
        for (u32 lane = 0; lane < lanes; ++lane)
            if (const Datagram& packet = work.packets[lane]; packet.ok())
                work.end_to_end.add(packet, sessions[lane]->host_key.in(_gate.slot(packet))[0]);
        work.end_to_end.compute(_hash);
        for (u32 lane = 0, hashed = 0; lane < lanes; ++lane) {
            Datagram& packet = work.packets[lane];
            const Header& header = header_of(packet);
            if (packet.ok() &&
                packet.require(work.end_to_end[hashed++] == header.v_sd,
                               wrong_proof_or_digest(packet)) &&
                _replays->check(packet, header.origin.session, header.origin.timestamp,
                                context.now))
                remove_header(packet);
        }
    }

  private:
    struct Session {
        u32 hops;
        EpochKeys host_key;
    };

    const Session* admit(Datagram& packet, u64 now) const {
        if (!_gate.admit(packet, Header::size_for(1)))
            return nullptr;
        const Header& header = header_of(packet);
        const Session* const session = _sessions.find(header.origin.session);
        const bool admitted =
            packet.require(session, Verdict::unknown_session) &&
            _gate.fresh(packet, header.origin.timestamp, now) &&
            packet.require(header.prefix.size() == Header::size_for(session->hops),
                           Verdict::malformed) &&
            packet.require(header.prefix.hop() == session->hops, Verdict::wrong_hop);
        return admitted ? session : nullptr;
    }

    Hash _hash = Hash::sha256;
    Map<SessionId, Session> _sessions;
};

} // namespace

Own<Role> make_router(const Setup& setup) {
    return make_role<Router>(setup);
}

Own<Role> make_destination(const Setup& setup) {
    return make_role<Destination>(setup);
}

} // namespace pathval::epic
