// The sessions of a host that shares one key with each later node of the path.
#pragma once
#include "lib/core/epoch_keys.hh"

namespace pathval {

struct HostSession {
    SessionId id;
    Array<NodeId> nodes;
    EpochKeys keys; // K_1 to K_n
    Block control_keys[Epochs::slots];

    u32 hops() const { return nodes.size() - 1; }
};

class HostSessions {
  public:
    /// Loads the paths on which the node has its duty, with the keys of this `kind`.
    [[nodiscard]] bool load(const Setup& setup, Chars kind);

    /// By Sender's numbers.
    const HostSession& operator[](u32 i) const { return _sessions.begin()[i].value; }
    u32 size() const { return _sessions.size(); }
    u32 most_hops() const { return _most_hops; }

    /// The session, or null after rejecting the packet.
    const HostSession* find(Datagram& packet, const SessionId& id) const {
        const HostSession* const session = _sessions.find(id);
        packet.require(session, Verdict::unknown_session);
        return session;
    }

  private:
    Map<SessionId, HostSession> _sessions;
    u32 _most_hops = 0;
};

} // namespace pathval
