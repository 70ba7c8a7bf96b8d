// Atomos: He et al., "Atomos: Constant-Size Path Validation Proof", IEEE TIFS 2020.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::atomos {

/// With a BLS multi-signature as its proof.
extern const Scheme scheme;
/// With the proof as published, which can be forged.
extern const Scheme paper_scheme;

} // namespace pathval::atomos
