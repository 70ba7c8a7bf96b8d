// The one list of schemes. The first is the default.
#include "lib/mask/mask.hh"
#include "lib/opt/opt.hh"
#include "lib/symphony/symphony.hh"

namespace pathval {

Span<const Scheme* const> schemes() {
    static const Scheme* const list[] = {
        &opt::scheme,  &symphony::scheme,      &symphony::reaggregating_scheme,
        &mask::scheme, &mask::selected_scheme, &mask::trace_scheme,
    };
    return list;
}

} // namespace pathval
