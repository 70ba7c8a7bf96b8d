#include <click/config.h>
#include "elements/common/pathtamper.hh"
#include "elements/common/choicearg.hh"
#include "lib/core/options.hh"
CLICK_DECLS

namespace {

constexpr ChoiceArg action_arg{"none payload proof replay delay drop"};

struct ProbabilityArg {
    static bool parse(const String& text, uint32_t& result, const ArgContext& context) {
        constexpr int bits = pv::Tamperer::probability_bits;
        uint32_t value = 0;
        if (!FixedPointArg(bits).parse(text, value) || value > 1U << bits) {
            context.error("expected a number from 0 to 1");
            return false;
        }
        result = value;
        return true;
    }
};

} // namespace

int PathTamper::configure(Vector<String>& conf, ErrorHandler* errh) {
    _role = pv::Own<pv::Role>(_tamperer = new pv::Tamperer);
    if (!_role)
        return errh->error("out of memory");
    uint64_t seed = 0;
    uint32_t capacity = 65536;
    pv::random_bytes(&seed, sizeof seed);
    _timeout_us = pv::Options().timeout_us;
    _logged.store(true); // its drops are no news
    if (Args(conf, this, errh)
            .read_mp("ACTION", action_arg, _tamperer->action)
            .read_p("PROBABILITY", ProbabilityArg(), _tamperer->probability)
            .read("LIMIT", _tamperer->limit)
            .read("SEED", seed)
            .read("TIMEOUT", SecondsArg(6), _timeout_us)
            .read("CAPACITY", capacity)
            .complete() < 0)
        return -1;
    if (capacity < 1 || capacity > pv::Options::largest_capacity)
        return errh->error("CAPACITY must be from 1 to %u", pv::Options::largest_capacity);
    return _tamperer->load(seed, capacity) ? 0 : errh->error("out of memory");
}

int PathTamper::write_handler(const String& text, Element* element, void* is_action,
                              ErrorHandler* errh) {
    PathTamper& self = *static_cast<PathTamper*>(element);
    const ArgContext context(element, errh);
    const pv::Guard<Pause> paused(self._pause);
    const bool parsed =
        is_action ? action_arg.parse(cp_uncomment(text), self._tamperer->action, context)
                  : ProbabilityArg::parse(cp_uncomment(text), self._tamperer->probability, context);
    return parsed ? 0 : -1;
}

void PathTamper::add_handlers() {
    RoleElement::add_handlers();
    add_write_handler("action", write_handler, 1);
    add_write_handler("probability", write_handler, 0);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathTamper)
ELEMENT_MT_SAFE(PathTamper)
