// SwiftParade: He et al., "SwiftParade: Anti-burst Multipath Validation".
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::swiftparade {

/// With a BLS multi-signature as its proof.
extern const Scheme scheme;
/// With the proof as published, repaired so that honest packets pass. It can be forged.
extern const Scheme paper_scheme;

} // namespace pathval::swiftparade
