#include "lib/opt/opt.hh"
#include "lib/core/forwarder.hh"
#include "lib/opt/header.hh"
#include "lib/opt/keys.hh"

namespace pathval::opt {

Variant variant_of(const Setup& setup) {
    return &setup.scheme == &origin_scheme        ? Variant::origin
           : &setup.scheme == &pathtrace_scheme   ? Variant::pathtrace
           : &setup.scheme == &retroactive_scheme ? Variant::retroactive
           : &setup.scheme == &extended_scheme    ? Variant::extended
                                                  : Variant::full;
}

template <Variant variant>
static bool issue(const Issue& issue) {
    return issue_keys(issue, variant);
}

static Own<Role> make(const Setup& setup) {
    const bool retroactive = variant_of(setup) == Variant::retroactive;
    if (setup.options.sets_up_keys)
        return make_drkey_role(setup);
    switch (setup.duty) {
    case Duty::source:
        return make_source(setup);
    case Duty::destination:
        return (retroactive ? make_retroactive_destination : make_destination)(setup);
    case Duty::forwarder:
        if (!setup.keys.in_band || retroactive)
            return make_role<Forwarder>(setup);
        fail(setup.why,
             "PathForward does not know the sessions that DRKey makes; route by IP address");
        return {};
    default:
        return make_router(setup);
    }
}

static u32 pvf(const Datagram&) {
    return sizeof(Common);
}
static u32 data_hash(const Datagram&) { // where an OV lies depends on FIELD, and each covers this
    return __builtin_offsetof(Common, data_hash);
}

const Scheme scheme = {"opt", "opt", 1, {issue<Variant::full>}, make, pvf};
const Scheme origin_scheme = {"opt-origin", "opt", 11, {issue<Variant::origin>}, make, data_hash};
const Scheme pathtrace_scheme = {
    "opt-pathtrace", "opt", 12, {issue<Variant::pathtrace>}, make, pvf};
const Scheme retroactive_scheme = {
    "opt-retroactive", "opt", 13, {issue<Variant::retroactive>}, make, pvf};
const Scheme extended_scheme = {"opt-extended", "opt", 14, {issue<Variant::extended>}, make, pvf};

} // namespace pathval::opt
