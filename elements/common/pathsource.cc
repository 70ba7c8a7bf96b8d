#include <click/config.h>
#include "elements/common/pathsource.hh"
CLICK_DECLS

void PathSource::read_options(Args& args) {
    read_freshness(args);
    args.read("TO", AnyArg(), _to)
        .read("MTU", _options.mtu)
        .read("SEQUENCE", _options.first_sequence);
}

bool PathSource::check_ports(const pv::Topology&, pv::Text& why) {
    return _options.to.size() <= 1 ||
           pv::fail(why,
                    "TO names one destination; for several, leave it out and give each an ADDRESS");
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathSource)
ELEMENT_MT_SAFE(PathSource)
