#include "lib/simulation/transmitter.hh"

namespace pathval::simulation {

bool Transmitter::take(u32 bytes, u64 now, u64& leaves_at) {
    if (_bandwidth == 0) {
        leaves_at = now;
        return true;
    }
    if (_departures.size() < _places && !_departures.push(0))
        return false;
    // Packets leave in order, so there is room if the oldest that we remember has left.
    u64& place = _departures[_oldest];
    if (place > now)
        return false;

    constexpr u64 nanoseconds_per_second = 1'000'000'000;
    const u64 bits = u64(8) * bytes;
    const u64 sending_time = (bits * nanoseconds_per_second + _bandwidth / 2) / _bandwidth;
    _busy_until = larger(_busy_until, now) + sending_time;
    leaves_at = _busy_until;
    place = leaves_at;
    _oldest = (_oldest + 1) % _places;
    return true;
}

} // namespace pathval::simulation
