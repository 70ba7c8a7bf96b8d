#include <click/config.h>
#include "elements/common/pathtamper.hh"
#include "elements/common/choicearg.hh"
#include "elements/common/probabilityarg.hh"
#include "lib/schemes.hh"
CLICK_DECLS

namespace {

constexpr ChoiceArg action_arg{"none payload proof replay delay drop"};
constexpr ProbabilityArg probability_arg{pv::Tamperer::probability_bits};

} // namespace

int PathTamper::configure_role(Vector<String>& conf, ErrorHandler* errh) {
    pv::Own<pv::Tamperer> tamperer = pv::new_role<pv::Tamperer>();
    if (!tamperer)
        return errh->error("out of memory");
    _tamperer = tamperer.get();
    _role = pv::moved(tamperer);
    _sends_later = true;
    _log.silence(); // its drops are no news

    uint64_t seed = 0;
    uint32_t capacity = 65536;
    pv::random_bytes(&seed, sizeof seed);
    _timeout_us = pv::keyword::timeout.default_value;
    if (Args(conf, this, errh)
            .read_mp("ACTION", action_arg, _tamperer->action)
            .read_p("PROBABILITY", probability_arg, _tamperer->probability)
            .read("LIMIT", _tamperer->limit)
            .read("SEED", seed)
            .read("TIMEOUT", SecondsArg(6), _timeout_us)
            .read("CAPACITY", capacity)
            .complete() < 0)
        return -1;
    if (capacity < 1 || capacity > pv::keyword::largest_capacity)
        return errh->error("CAPACITY must be from 1 to %u", pv::keyword::largest_capacity);
    if (!_tamperer->load(pv::schemes(), seed, capacity))
        return errh->error("out of memory");
    return 0;
}

String PathTamper::read_tampered(Element* element, void*) {
    PathTamper& self = *static_cast<PathTamper*>(element);
    const pv::Guard<pv::Pause> paused(self._pause);
    return String(self._tamperer->tampered());
}

int PathTamper::write_action(const String& text, Element* element, void*, ErrorHandler* errh) {
    PathTamper& self = *static_cast<PathTamper*>(element);
    pv::Tamperer::Action action{};
    if (!action_arg.parse(cp_uncomment(text), action, ArgContext(element, errh)))
        return -1;
    const pv::Guard<pv::Pause> paused(self._pause);
    self._tamperer->action = action;
    return 0;
}

int PathTamper::write_probability(const String& text, Element* element, void*, ErrorHandler* errh) {
    PathTamper& self = *static_cast<PathTamper*>(element);
    uint32_t probability = 0;
    if (!probability_arg.parse(cp_uncomment(text), probability, ArgContext(element, errh)))
        return -1;
    const pv::Guard<pv::Pause> paused(self._pause);
    self._tamperer->probability = probability;
    return 0;
}

void PathTamper::add_handlers() {
    RoleElement::add_handlers();
    add_read_handler("tampered", read_tampered, 0);
    add_write_handler("action", write_action, 0);
    add_write_handler("probability", write_probability, 0);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathTamper)
ELEMENT_MT_SAFE(PathTamper)
ELEMENT_REQUIRES(RoleElement)
