#include <click/config.h>
#include "elements/common/pathinspect.hh"
#include "elements/common/receiverelement.hh"
#include "elements/common/rosterof.hh"
CLICK_DECLS

Worker::Settings PathInspect::worker_settings() const {
    Worker::Settings settings = SchemeElement::worker_settings();
    settings.reject_output = pv::inspection::not_returned_output;
    return settings;
}

// Null unless the member is a router that checks the proofs of data packets.
static const ReceiverElement* as_router(pv::Member& member) {
    const pv::RoleType& role = *member.role_type;
    if (role.duty != pv::Duty::router || role.sets_up_keys_under)
        return nullptr;
    void* const receiver = static_cast<SchemeElement&>(member).cast(cast_to::receiver_element);
    return static_cast<const ReceiverElement*>(receiver);
}

bool PathInspect::check_routers(pv::Text& advice, pv::Text& why) const {
    bool has_router = false;
    for (pv::Member* const member : roster_of(router())->members_at(node_name.chars())) {
        const ReceiverElement* const element = as_router(*member);
        if (!element || !is_at_node_of(*element))
            continue;
        has_router = true;
        if (!element->enforces())
            return pv::fail(why, "this node's router lets forged packets through to the appliance; "
                                 "leave ENFORCE out");
        if (!pv::inspection::check_router(local_nodes().scheme(), member->options.settings, advice,
                                          why))
            return false;
    }
    if (!has_router)
        return pv::fail(why, "nothing verifies what the appliance is shown; put PathRouter(",
                        node_name, ") in front");
    return true;
}

int PathInspect::initialize(ErrorHandler* errh) {
    pv::Text advice;
    pv::Text why;
    if (!check_routers(advice, why))
        return complain(errh, why);
    if (advice.size() > 0)
        warn(*this, advice);
    return SchemeElement::initialize(errh);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathInspect)
ELEMENT_MT_SAFE(PathInspect)
ELEMENT_REQUIRES(SchemeElement ReceiverElement)
