// A quick generator for sampling and experiments (SplitMix64). Keys never come from it.
#pragma once
#include "lib/base/platform.hh"

namespace pathval {

class Random {
  public:
    explicit Random(u64 seed = 0) : _state(seed) {}

    u64 next() {
        u64 x = _state += 0x9e3779b97f4a7c15;
        x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
        return x ^ (x >> 31);
    }
    u32 below(u32 bound) { return u32((next() >> 32) * bound >> 32); }

  private:
    u64 _state;
};

} // namespace pathval
