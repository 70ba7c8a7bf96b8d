// The one list of schemes. The first is the default.
#include "lib/atomos/atomos.hh"
#include "lib/epic/epic.hh"
#include "lib/icing/icing.hh"
#include "lib/mask/mask.hh"
#include "lib/opt/opt.hh"
#include "lib/swiftparade/swiftparade.hh"
#include "lib/symphony/symphony.hh"

namespace pathval {

Span<const Scheme* const> schemes() {
    static const Scheme* const list[] = {
        &opt::scheme,
        &opt::origin_scheme,
        &opt::pathtrace_scheme,
        &opt::retroactive_scheme,
        &opt::extended_scheme,
        &symphony::scheme,
        &symphony::reaggregating_scheme,
        &mask::scheme,
        &mask::selected_scheme,
        &mask::trace_scheme,
        &atomos::scheme,
        &atomos::paper_scheme,
        &swiftparade::scheme,
        &swiftparade::paper_scheme,
        &epic::scheme,
        &icing::scheme,
    };
    return list;
}

} // namespace pathval
