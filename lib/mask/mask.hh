// MASK: Fu et al., "MASK: Practical Source and Path Verification Based on Multi-AS-Key",
// IEEE/ACM Transactions on Networking, 2022.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval::mask {

extern const Scheme scheme;
/// Section IV-D's flag: only the selected router marks.
extern const Scheme selected_scheme;
/// Section VII-A: the source knows no path, and the destination reconstructs it.
extern const Scheme trace_scheme;

enum class Variant : u8 { all, selected, trace };

inline Variant variant_of(const Setup& setup) {
    return &setup.scheme == &scheme            ? Variant::all
           : &setup.scheme == &selected_scheme ? Variant::selected
                                               : Variant::trace;
}

Own<Role> make_source(const Setup& setup);
/// On the paths where the node is the agent, it acts as that.
Own<Role> make_router(const Setup& setup);
Own<Role> make_tracing_router(const Setup& setup);
Own<Role> make_destination(const Setup& setup);

} // namespace pathval::mask
