#include "lib/symphony/symphony.hh"
#include "lib/core/forwarder.hh"
#include "lib/symphony/sessions.hh"

namespace pathval::symphony {

template <bool reaggregating>
static bool issue_keys(const Issue& issue) {
    return Sessions::issue(issue, reaggregating);
}

template <bool reaggregating>
static Own<Role> make(const Setup& setup) {
    switch (setup.duty) {
    case Duty::source:
        return make_source(setup);
    case Duty::aggregator:
        return make_aggregator(setup);
    case Duty::forwarder:
        return make_role<Forwarder>(setup);
    case Duty::destination:
        return (reaggregating ? make_reaggregating_destination : make_verifier)(setup);
    default:
        return (reaggregating ? make_reaggregating_router : make_verifier)(setup);
    }
}

// Sigma, or the packet's slice of it.
static u32 slice_of_sigma(const Datagram& packet) {
    const Header& header = header_of(packet);
    if (header.prefix.size() < sizeof header || header.tags.size == 0)
        return max_header_size;
    return Layout(false, header.tags.size).sigma_offset(header.tags.order);
}
static u32 whole_sigma(const Datagram& packet) {
    return whole_header_of(packet).sigma.bytes - packet.header();
}

constexpr const char* forgeable_in_version_1 =
    "in wire version 1, someone with no keys can take packets round a router";

const Scheme scheme = {"symphony", "symphony", 2, {issue_keys<false>}, make<false>, slice_of_sigma};
const Scheme reaggregating_scheme = {"symphony-pr",
                                     "symphony",
                                     3,
                                     {issue_keys<true>},
                                     make<true>,
                                     whole_sigma,
                                     /*warning*/ nullptr,
                                     /*unavailable*/ nullptr,
                                     forgeable_in_version_1};

} // namespace pathval::symphony
