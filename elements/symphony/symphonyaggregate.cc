#include <click/config.h>
#include "elements/symphony/symphonyaggregate.hh"
CLICK_DECLS

void SymphonyAggregate::read_options(Args& args) {
    args.read("FROM", AnyArg(), _from)
        .read("CAPACITY", _options.capacity)
        .read("ENFORCE", _enforces);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(SymphonyAggregate)
ELEMENT_MT_SAFE(SymphonyAggregate)
