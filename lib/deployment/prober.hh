// PathProbe's role: it finds out which of a host's paths work, and tells its sources which to use.
#pragma once
#include "lib/core/spreader.hh"

namespace pathval::probing {

constexpr u16 probe_output = 1;

extern const RoleType role;

/// Lets a node's sources use all paths again. `prober` is a role of the type above.
void stop_steering(Role& prober);

} // namespace pathval::probing
