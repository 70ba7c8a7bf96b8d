// The sessions that DRKey has set up on one path, where a host's other roles find them.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::opt {

class Negotiated : public Shared {
  public:
    struct Session {
        SessionId id, second_id;
        u32 epoch;
        u64 time;
        Array<Block> keys; // K_1 to K_n
    };

    /// Null when memory runs out.
    static Negotiated* of(const Setup& setup, const Path& path) {
        return setup.state.shared<Negotiated>({"drkey", 0, path.session});
    }

    /// Keeps the newest few, since packets of the last session are still under way.
    [[nodiscard]] bool add(Session session) {
        constexpr u32 most = 4;
        const Guard<Lock> guard(_lock);
        Session* oldest = nullptr;
        for (Session& known : _sessions) {
            if (known.id == session.id && known.epoch == session.epoch)
                return known = moved(session), true;
            oldest = oldest && oldest->time <= known.time ? oldest : &known;
        }
        if (_sessions.size() < most)
            return _sessions.push(moved(session));
        *oldest = moved(session);
        return true;
    }

    /// Stops at the first visit that returns false.
    template <class Visit>
    bool for_each(const Visit& visit) {
        const Guard<Lock> guard(_lock);
        for (const Session& session : _sessions)
            if (!visit(session))
                return false;
        return true;
    }

  private:
    Lock _lock;
    Array<Session> _sessions;
};

} // namespace pathval::opt
