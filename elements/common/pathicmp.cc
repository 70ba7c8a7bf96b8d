#include <click/config.h>
#include "elements/common/pathicmp.hh"
CLICK_DECLS

Worker::Settings PathICMP::worker_settings() const {
    Worker::Settings settings = SchemeElement::worker_settings();
    settings.reject_output = pv::translation::rejected_output;
    return settings;
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathICMP)
ELEMENT_MT_SAFE(PathICMP)
ELEMENT_REQUIRES(SchemeElement)
