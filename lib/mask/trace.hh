// The path that a mask-trace destination reconstructs for one session.
#pragma once
#include "lib/mask/sessions.hh"

namespace pathval::mask {

class Trace {
  public:
    [[nodiscard]] bool load(const Session& session) {
        return _positions.extend(session.routers.size());
    }

    /// Notes that a packet was delivered, with or without a mark.
    void saw_packet() {
        if (!_has_packets.load())
            _has_packets.store(true);
    }

    /// Notes that a router, by its index in the session, marked a packet at `position`.
    void saw(u32 router, u32 position) {
        Atomic<u64>& bits = _positions[router];
        for (u64 old = bits.load();
             !(old >> position & 1) && !bits.compare_exchange(old, old | u64(1) << position);) {
        }
    }

    void reset() {
        _has_packets.store(false);
        for (Atomic<u64>& bits : _positions)
            bits.store(0);
    }

    /// A line such as "s r1 a|b ? r4 d": two routers were seen at position 2, and none at 3.
    /// A session without packets has no line, which would read as if they had passed no router.
    void write(const Session& session, Text& out) const {
        if (!_has_packets.load())
            return;
        u64 all = 0;
        for (const Atomic<u64>& bits : _positions)
            all |= bits.load();
        out << session.source.text;
        for (u32 position = 1; position <= max_hops && all >> position; ++position) {
            const char* separator = " ";
            for (u32 router = 0; router < _positions.size(); ++router)
                if (_positions[router].load() >> position & 1) {
                    out << separator << session.router_names[router].text;
                    separator = "|";
                }
            out << (all >> position & 1 ? "" : " ?");
        }
        out << " " << session.destination.text << "\n";
    }

  private:
    Array<Atomic<u64>> _positions; // a bitmap for each router
    Atomic<bool> _has_packets;
};

} // namespace pathval::mask
