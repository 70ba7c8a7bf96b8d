// What a node does until its key file comes.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval {

/// A role that rejects every packet as `no keys`. It has the handlers and the upkeep period of the
/// role that will replace it, and fails on settings that the scheme refuses on any path.
Own<Role> make_keyless_role(const Scheme& scheme, Duty duty, const Tuning& tuning,
                            const Settings& settings, Text& why);

} // namespace pathval
