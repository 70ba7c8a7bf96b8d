// A Pause is taken with softirqs off, where Linux forbids calls to other processors. So each
// thread runs its own barrier.
#include "lib/base/pause.hh"

namespace pathval {

bool can_fence_all_threads() {
    return false;
}

void fence_all_threads() {
    __builtin_trap();
}

} // namespace pathval
