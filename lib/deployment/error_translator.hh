// PathICMP's role: it turns ICMP errors about protected packets into ones that a host understands.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::translation {

constexpr u16 error_output = 1;
constexpr u16 rejected_output = 2;

extern const RoleType role;

} // namespace pathval::translation
