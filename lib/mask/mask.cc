#include "lib/mask/mask.hh"
#include "lib/core/forwarder.hh"
#include "lib/mask/sessions.hh"

namespace pathval::mask {
namespace {

class RouteForwarder : public Forwarder {
  public:
    bool load(const Setup& setup) {
        for (const Path& path : setup.paths())
            if (!_routes.add(path, variant_of(setup)) || !_ids.push(path.session))
                return false;
        return Forwarder::load(setup) && _reader.load(setup);
    }

  private:
    const SessionId* session_of(const Datagram& packet, Context& context) const override {
        if (prefix_of(packet).size() < Header::size_for(1))
            return nullptr;
        const u32 number = _routes.find(_reader.read(packet, context.scratch<RouteBuffer>()));
        return number < _ids.size() ? &_ids[number] : nullptr;
    }

    RouteReader _reader;
    RouteIndex _routes;
    Array<SessionId> _ids;
};

Own<Role> make(const Setup& setup) {
    const bool tracing = variant_of(setup) == Variant::trace;
    if (tracing && !setup.keys.topology.agents().empty()) {
        fail(setup.why, "under mask-trace a source holds no keys of routers, so it needs no agent");
        return {};
    }
    switch (setup.duty) {
    case Duty::source:
        return make_source(setup);
    case Duty::destination:
        return make_destination(setup);
    case Duty::forwarder:
        return make_role<RouteForwarder>(setup);
    default:
        return (tracing ? make_tracing_router : make_router)(setup);
    }
}

template <bool tracing>
bool issue(const Issue& issue) {
    return issue_keys(issue, tracing);
}

u32 mark_r(const Datagram&) {
    return __builtin_offsetof(Header, mark_r);
}
u32 mark_pkt(const Datagram&) { // a later router may overwrite the other two
    return __builtin_offsetof(Header, mark_pkt);
}

} // namespace

const Scheme scheme = {"mask", "mask", 4, {issue<false>}, make, mark_r};
const Scheme selected_scheme = {"mask-selected", "mask", 5, {issue<false>}, make, mark_r};
const Scheme trace_scheme = {"mask-trace", "mask",  6, {issue<true>, /*multipath*/ true},
                             make,         mark_pkt};

} // namespace pathval::mask
