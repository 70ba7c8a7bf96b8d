// Symphony: He et al., "Symphony: Path Validation at Scale", NDSS 2024.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::symphony {

extern const Scheme scheme;
/// Symphony-PR, section VI-K.
extern const Scheme reaggregating_scheme;

Own<Role> make_source(const Setup& setup);
Own<Role> make_aggregator(const Setup& setup);
/// Symphony's router or destination.
Own<Role> make_verifier(const Setup& setup);
Own<Role> make_reaggregating_router(const Setup& setup);
Own<Role> make_reaggregating_destination(const Setup& setup);

} // namespace pathval::symphony
