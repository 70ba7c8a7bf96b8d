// The one list of schemes. The first is the default.
#include "lib/opt/opt.hh"

namespace pathval {

Span<const Scheme* const> schemes() {
    static const Scheme* const list[] = {
        &opt::scheme,
    };
    return list;
}

} // namespace pathval
