// When a flow sends its packets, and how long they are.
#pragma once
#include "lib/base/random.hh"
#include "lib/base/text.hh"

namespace pathval::simulation {

enum class Arrivals : u8 { even, poisson };

class Schedule {
  public:
    /// `rate` is a decimal number of packets a second. `lengths` has words such as "100", or "100:7"
    /// for a length that is seven times as frequent as that one.
    [[nodiscard]] bool load(Chars rate, Chars lengths, Arrivals arrivals, u64 seed, Text& why);

    /// The time of the next packet, in nanoseconds from the start.
    u64 next_time();
    u32 next_length();

  private:
    struct Share {
        u32 length;
        u32 weight;
    };

    bool read_rate(Chars text, Text& why);
    bool read_share(Chars word, Text& why);

    Arrivals _arrivals = Arrivals::even;
    Array<Share> _shares;
    u32 _total_weight = 0;
    Random _random;
    // In picoseconds, so that rounding does not add up.
    u64 _mean_gap = 0;
    u64 _time = 0;
};

} // namespace pathval::simulation
