// What a simulation knows of a packet, and its nodes do not.
#pragma once
#include "lib/base/random.hh"

namespace pathval::simulation {

/// It travels beside the packet. A control message's is all zeros.
struct Label {
    enum Mark : u8 {
        attacked = 1,
        altered = 2,
        copy = 4,       // an attacker made it
        has_left = 8,   // it has been on a link, so header_size is set
        overflowed = 16 // it met a full queue
    };

    u32 flow;           // from 1
    u32 number;         // in its flow
    u32 attacked_after; // in microseconds since it was sent
    u16 header_size;
    u8 marks;

    bool is_data() const { return flow != 0; }
    bool has(Mark mark) const { return (marks & mark) != 0; }
};

/// Picks a share of the packets. Whether it picks a data packet depends only on the seed and on which
/// packet that is. So every scheme meets the same losses and attacks, on every engine.
class Lottery {
  public:
    /// `probability` is in units of 2^-probability_bits.
    static constexpr u32 probability_bits = 28;

    Lottery() = default;
    Lottery(u32 probability, u64 seed) : _probability(probability), _seed(mixed(seed)) {}

    bool picks(const Label& label) {
        if (!label.is_data())
            ++_control_messages;
        const u64 number = label.is_data() ? label.number : _control_messages;
        const u64 draw = mixed(mixed(_seed ^ label.flow) ^ number);
        return draw >> (64 - probability_bits) < _probability;
    }

  private:
    u32 _probability = 0;
    u64 _seed = 0;
    u64 _control_messages = 0;
};

} // namespace pathval::simulation
