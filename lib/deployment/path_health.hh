// Whether a path works, as its probes show.
#pragma once
#include "lib/core/node_state.hh"
#include "lib/crypto/crypto.hh"

namespace pathval {

/// It lives in the node's state, so that new keys and hot swaps do not bring a dead path back.
class PathHealth : public Shared {
  public:
    static constexpr u32 rounds_to_fail = 5;
    static constexpr u32 rounds_to_recover = 3;

    PathHealth() { random_bytes(&_token, sizeof _token); }

    /// Only those who see the path's probes know this, so nobody else can answer for it.
    u64 token() const { return _token; }
    bool is_up() const { return _is_up; }

    /// Any thread may call this. The other calls run alone.
    void note_answer() { _was_answered.store(true); }

    /// A round lasts from one probe to the next. It takes several in a row to change our mind.
    void end_round() {
        const bool was_answered = _was_answered.exchange(false);
        if (was_answered == _is_up) {
            _contrary_rounds = 0;
            return;
        }
        ++_contrary_rounds;
        if (_contrary_rounds < (_is_up ? rounds_to_fail : rounds_to_recover))
            return;
        _is_up = was_answered;
        _contrary_rounds = 0;
    }

  private:
    u64 _token = 0;
    bool _is_up = true;
    u32 _contrary_rounds = 0;
    Atomic<bool> _was_answered;
};

} // namespace pathval
