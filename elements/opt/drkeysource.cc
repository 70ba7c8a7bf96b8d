#include <click/config.h>
#include "elements/opt/drkeysource.hh"
CLICK_DECLS

void DRKeySource::read_options(Args& args) {
    DRKeyElement::read_options(args);
    args.read("TO", AnyArg(), _to).read("LIFETIME", SecondsArg(3), _options.lifetime_ms);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(DRKeySource)
ELEMENT_MT_SAFE(DRKeySource)
ELEMENT_REQUIRES(userlevel)
