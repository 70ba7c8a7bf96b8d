// The checks that routers and destinations make once a packet's proof has held.
#pragma once
#include "lib/core/address_check.hh"
#include "lib/core/look_ahead.hh"
#include "lib/core/replay.hh"

namespace pathval {

/// A destination checks the addresses, and looks for a replay. A router only does the second, and
/// only under REPLAY.
class ExitGate {
  public:
    [[nodiscard]] bool load(const Setup& setup) {
        setup.has_exit_gate = true;
        const bool delivers = setup.role.duty == Duty::destination;
        if (delivers)
            _witness = setup.witness;
        if (delivers && !_addresses.load(setup))
            return false;
        if (!delivers && !setup.value_of(keyword::replay))
            return true;
        _replays = ReplayTable::of(setup);
        return _replays != nullptr;
    }

    /// Whether pass() can reject a packet at this node.
    bool checks_anything() const { return _replays != nullptr; }

    /// Whether it knows so many sessions that prefetch() pays.
    bool has_many_sessions() const { return _replays && _replays->size() >= many_sessions; }
    /// Starts to load what pass() will read for packets of these sessions.
    void prefetch(Span<const SessionId* const> sessions) const {
        if (!checks_anything())
            return;
        _addresses.prefetch(sessions);
        _replays->prefetch(sessions);
    }

    /// Whether the packet may leave; it is rejected if not. At a destination, `session` is the
    /// SessionID that the packet's path has in the key file.
    bool pass(Datagram& packet, const SessionId& session, u32 timestamp, u64 now) const {
        if (!checks_anything())
            return true;
        if (!_addresses.may_deliver(packet, session))
            return false;
        if (!_replays->check(packet, session, timestamp, now))
            return false;
        if (_witness)
            _witness->note(packet, now);
        return true;
    }

  private:
    AddressCheck _addresses; // a router's is not loaded, and passes everything
    ReplayTable* _replays = nullptr;
    const Witness* _witness = nullptr; // a destination's, which takes the header off next
};

} // namespace pathval
