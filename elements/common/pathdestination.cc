#include <click/config.h>
#include "elements/common/pathdestination.hh"
CLICK_DECLS

void PathDestination::read_options(Args& args) {
    read_receiver_options(args);
    args.read("TOLERANCE", _options.tolerance);
}

bool PathDestination::check_ports(const pv::Topology& topology, pv::Text& why) {
    if (_options.payload > pv::PayloadPolicy::always)
        return pv::fail(why, "a destination always hashes the payload; leave PAYLOAD out");
    if (_options.tolerance > 100)
        return pv::fail(why, "TOLERANCE is a percentage, from 0 to 100");
    return check_inputs(topology, why);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathDestination)
ELEMENT_MT_SAFE(PathDestination)
