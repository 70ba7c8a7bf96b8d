// PathInspect's role: it sends a packet on only once an appliance has passed a copy of it.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::inspection {

constexpr u16 return_input = 1;
constexpr u16 appliance_output = 1;
constexpr u16 not_returned_output = 2;
constexpr u16 stray_output = 3;

extern const RoleType role;

/// Requires that a router of this scheme passes only packets whose payload it has authenticated,
/// when it has these settings. `advice` gets a warning if the router can be bypassed.
[[nodiscard]] bool check_router(const Scheme& scheme, const Settings& settings, Text& advice,
                                Text& why);

} // namespace pathval::inspection
