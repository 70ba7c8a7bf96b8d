// A host's sessions: one for each of its paths, or those that DRKey has set up on them.
#pragma once
#include "lib/core/control.hh"
#include "lib/opt/header.hh"
#include "lib/opt/negotiated.hh"

namespace pathval::opt {

struct Session {
    SessionId id, second_id;
    SessionId path_id; // names the replay window, since a path's sessions share one sequence
    u32 number;        // of its path, as in Sender
    Array<NodeId> nodes;
    bool in_force[Epochs::slots];
    u32 sending_slot;

    /// K_1 to K_n. Under opt-retroactive there is one: K_n at the source, and the key that wraps it
    /// at the destination.
    EpochKeys keys;
    ControlKeys control_keys;
    Block wrapped_key; // K_n in the sending slot

    Negotiated* negotiated; // null unless DRKey made it
    mutable Atomic<bool> used;

    u32 hops() const { return nodes.size() - 1; }
    void note_use() const {
        if (negotiated && !used.load() && !used.exchange(true))
            negotiated->note_use(id);
    }
};

class Sessions {
  public:
    [[nodiscard]] bool load(const Setup& setup);

    u32 most_hops() const { return _most_hops; }

    /// The session that a source uses on a path, or null after rejecting the packet.
    const Session* newest(Datagram& packet, u32 number) const {
        return packet.require(_newest[number] != none, Verdict::no_keys)
                   ? &_sessions.value_at(_newest[number])
                   : nullptr;
    }

    /// The session, or null after rejecting the packet.
    const Session* find(Datagram& packet, const SessionId& id, u32 slot) const {
        const Session* const session = _sessions.find(id);
        return packet.require(session, Verdict::unknown_session) &&
                       packet.require(session->in_force[slot], Verdict::stale)
                   ? session
                   : nullptr;
    }

    /// A destination's checks ahead of the proof: the session, or null once the packet has its verdict.
    const Session* admit(Datagram& packet, const Gate& gate, const Layout& layout, u64 now) const;

  private:
    static constexpr u32 none = ~0U;

    Session* add(const Path& path, const SessionId& id);
    bool load_issued(const Setup& setup, const Path& path);
    bool load_negotiated(const Setup& setup, const Path& path);
    bool load_retroactive(const Setup& setup, const Path& path);

    Map<SessionId, Session> _sessions;
    Array<u32> _newest; // for each path, a place in _sessions
    u32 _most_hops = 0;
};

} // namespace pathval::opt
