// OPT: Kim et al., "Lightweight Source Authentication and Path Validation", SIGCOMM 2014.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::opt {

extern const Scheme scheme;

Own<Role> make_source(const Setup& setup);
Own<Role> make_router(const Setup& setup);
Own<Role> make_destination(const Setup& setup);

} // namespace pathval::opt
