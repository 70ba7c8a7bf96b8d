// The experimenter's misbehaving link. It holds no keys.
#pragma once
#include "lib/core/role.hh"

namespace pathval {

class Tamperer : public Role {
  public:
    enum class Action : u8 { none, payload, proof, replay, delay, drop };
    static constexpr u32 probability_bits = 28;

    /// These may change between calls.
    Action action = Action::none;
    u32 probability = 1 << probability_bits;
    u64 limit = ~u64(0); // of packets to tamper with

    [[nodiscard]] bool load(u64 seed, u32 capacity);

    void process(Burst burst, Context& context) override;
    bool sends_later() const override { return true; }
    void tick(Context& context) override;
    void flush(Context& context) override;

    Chars reports() const override { return "tampered"; }
    void report(Chars, Text& out) override { out << _tampered; }
    void reset() override { _tampered = 0; }

  private:
    struct Delayed {
        Datagram packet;
        u32 since; // in ticks
    };

    bool tamper(Datagram& packet, Context& context);
    bool flip(Datagram& packet, u32 offset, Context& context);
    bool delay(Datagram& packet, Context& context);
    void release_oldest(Context& context);

    Lock _lock;
    Random _random;
    u64 _tampered = 0;
    Array<Delayed> _ring;
    u32 _oldest = 0, _delayed = 0, _ticks = 0;
};

} // namespace pathval
