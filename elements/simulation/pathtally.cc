#include <click/config.h>
#include "elements/simulation/pathtally.hh"
CLICK_DECLS

void PathTally::take(int input, Packet* packet) {
    const sim::Ending ending{sim::Fate(input), label_of(packet), packet->length(),
                             time_sent(packet), now()};
    packet->kill();
    if (!_tally.add(ending))
        warn(*this, "out of memory");
}

void PathTally::add_handlers() {
    const auto read_results = [](Element* element, void*) {
        pv::Text text;
        static_cast<PathTally*>(element)->_tally.write(text);
        return string_of(text.chars());
    };
    add_read_handler("results", read_results, 0);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathTally)
ELEMENT_REQUIRES(userlevel)
ELEMENT_LIBS(-lpathval)
