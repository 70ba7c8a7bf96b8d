// EPIC level 3: Legner et al., "EPIC: Every Packet Is Checked in the Data Plane of a Path-Aware
// Internet", USENIX Security 2020. A baseline, and a reconstruction: docs/baselines.md.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::epic {

extern const Scheme scheme;

Own<Role> make_source(const Setup& setup);
Own<Role> make_router(const Setup& setup);
Own<Role> make_destination(const Setup& setup);

} // namespace pathval::epic
