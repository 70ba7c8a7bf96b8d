#include <click/config.h>
#include "elements/common/pathpass.hh"
#include "lib/deployment/exemptions.hh"
CLICK_DECLS

int PathPass::configure_role(Vector<String>& conf, ErrorHandler* errh) {
    if (conf.empty())
        return errh->error("name the traffic to let pass, as in PathPass(errors)");
    pv::Own<pv::Exemptions> exemptions = pv::new_role<pv::Exemptions>();
    if (!exemptions)
        return errh->error("out of memory");
    for (const String& argument : conf) {
        const String words = cp_unquote(argument);
        pv::Text why;
        if (!exemptions->add(chars_of(words), why))
            return complain(errh, why);
    }
    _role = pv::moved(exemptions);
    return 0;
}

Worker::Settings PathPass::worker_settings() const {
    Worker::Settings settings = RoleElement::worker_settings();
    settings.reject_output = noutputs(); // it has none
    return settings;
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathPass)
ELEMENT_MT_SAFE(PathPass)
ELEMENT_REQUIRES(RoleElement)
