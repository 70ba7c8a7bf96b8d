// Forwarding by session: data to the next hop, control messages to the previous one.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval {

/// For schemes whose SessionID follows the prefix. It checks no proof.
class Forwarder : public Role {
  public:
    [[nodiscard]] bool load(const Setup& setup);
    void process(Burst burst, Context& context) override;

  private:
    static constexpr u16 nowhere = 0xffff;

    struct Outputs {
        u16 onward;
        u16 back;
    };

    u32 _code = 0;
    Map<SessionId, Outputs> _sessions;
};

} // namespace pathval
