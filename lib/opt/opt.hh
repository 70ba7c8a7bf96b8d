// OPT: Kim et al., "Lightweight Source Authentication and Path Validation", SIGCOMM 2014.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::opt {

enum class Variant : u8 {
    full,        // section 5.3
    origin,      // section 5.1
    pathtrace,   // section 5.2
    retroactive, // section 5.2.1
    extended,    // section 5.3.1
};

extern const Scheme scheme, origin_scheme, pathtrace_scheme, retroactive_scheme, extended_scheme;

Variant variant_of(const Setup& setup);

Own<Role> make_source(const Setup& setup);
Own<Role> make_router(const Setup& setup);
Own<Role> make_destination(const Setup& setup);
Own<Role> make_retroactive_destination(const Setup& setup);

// DRKey needs public-key cryptography, so these two fail in the kernel.

/// Gives a node the trust root, a signing key and its certificate.
bool issue_credentials(const Issue& issue);
Own<Role> make_drkey_role(const Setup& setup);

} // namespace pathval::opt
