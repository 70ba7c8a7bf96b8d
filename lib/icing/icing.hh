// ICING: Naous et al., "Verifying and enforcing network paths with ICING", CoNEXT 2011. A baseline,
// and a reconstruction: docs/baselines.md.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::icing {

extern const Scheme scheme;

Own<Role> make_source(const Setup& setup);
Own<Role> make_receiver(const Setup& setup);

} // namespace pathval::icing
