#include <click/config.h>
#include "elements/common/pathdestination.hh"
CLICK_DECLS

void PathDestination::read_options(Args& args) {
    read_receiver_options(args);
}

bool PathDestination::check_ports(const pv::Topology& topology, pv::Text& why) {
    if (_options.payload > pv::PayloadPolicy::always)
        return pv::fail(why, "a destination always hashes the payload; leave PAYLOAD out");
    return check_inputs(topology, why);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathDestination)
ELEMENT_MT_SAFE(PathDestination)
