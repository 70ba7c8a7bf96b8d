// The sending end of a link: a queue, and a wire of some bandwidth.
#pragma once
#include "lib/base/memory.hh"

namespace pathval::simulation {

/// It keeps no packets, since it can tell at once when each will have left. Times are in nanoseconds.
class Transmitter {
  public:
    Transmitter() = default;
    /// A bandwidth of 0 is without limit. `queue` packets can wait behind the one being sent.
    Transmitter(u64 bits_per_second, u32 queue) : _bandwidth(bits_per_second), _places(queue + 1) {}

    /// Says when the packet's last bit will have left. False if there is no room for it.
    [[nodiscard]] bool take(u32 bytes, u64 now, u64& leaves_at);

  private:
    u64 _bandwidth = 0;
    u32 _places = 1;
    u64 _busy_until = 0;
    /// When each of the latest packets leaves, or left. Once it has _places, it is a ring.
    Array<u64> _departures;
    u32 _oldest = 0;
};

} // namespace pathval::simulation
