#include <click/config.h>
#include "elements/common/pathrouter.hh"
CLICK_DECLS

void PathRouter::read_options(Args& args) {
    read_receiver_options(args);
    args.read("REPLAY", _options.replay).read("SESSIONS", _options.sessions);
}

bool PathRouter::check_ports(const pv::Topology& topology, pv::Text& why) {
    return check_inputs(topology, why);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathRouter)
ELEMENT_MT_SAFE(PathRouter)
