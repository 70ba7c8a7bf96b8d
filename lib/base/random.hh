// A quick generator for sampling and experiments (SplitMix64). Keys never come from it.
#pragma once
#include "lib/base/platform.hh"

namespace pathval {

class Random {
  public:
    explicit Random(u64 seed = 0) : _state(seed) {}

    u64 next() {
        _state += 0x9e3779b97f4a7c15;
        u64 x = _state;
        x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
        return x ^ (x >> 31);
    }
    /// A number from 0 to `bound` - 1. Scaling a fraction is quicker than taking a remainder.
    u32 below(u32 bound) {
        const u64 fraction = next() >> 32; // in units of 2^-32
        return u32((fraction * bound) >> 32);
    }

  private:
    u64 _state;
};

/// A number each of whose bits depends on all of `value`. It is the same on every machine.
inline u64 mixed(u64 value) {
    return Random(value).next();
}

} // namespace pathval
