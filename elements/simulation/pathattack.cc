#include <click/config.h>
#include "elements/simulation/pathattack.hh"
#include "elements/common/choicearg.hh"
#include "elements/simulation/prefixof.hh"
CLICK_DECLS

static constexpr int diverted_output = 1;

int PathAttack::configure(Vector<String>& conf, ErrorHandler* errh) {
    uint32_t probability = 1 << sim::Lottery::probability_bits;
    uint64_t seed = 0;
    if (Args(conf, this, errh)
            .read_mp("ACTION", ChoiceArg{"divert detour alter replay"}, _action)
            .read_p("PROBABILITY", probability_arg, probability)
            .read_p("SEED", seed)
            .complete() < 0)
        return -1;
    _lottery = sim::Lottery(probability, seed);
    return 0;
}

void PathAttack::take(int, Packet* packet) {
    const sim::Label label = label_of(packet);
    const bool is_of_interest = label.is_data() || _action != Action::detour;
    if (!is_of_interest || !_lottery.picks(label)) {
        send(0, packet);
        return;
    }
    ++_picked;
    switch (_action) {
    case Action::divert:
        mark(packet, 0);
        send(diverted_output, packet);
        return;
    case Action::detour:
        detour(packet);
        return;
    case Action::alter:
        alter(packet);
        return;
    case Action::replay:
        replay(packet);
        return;
    }
}

// Marks it as attacked, and with the further `marks`.
void PathAttack::mark(Packet* packet, pv::u8 marks) {
    sim::Label label = label_of(packet);
    if (!label.has(sim::Label::attacked))
        label.attacked_after = pv::u32((now() - time_sent(packet)) / 1000);
    label.marks |= sim::Label::attacked | marks;
    set_label(packet, label);
}

// Where uniqueify() or clone() fails for lack of memory, PathTally shows that a packet is missing.

void PathAttack::detour(Packet* packet) {
    WritablePacket* const own = packet->uniqueify();
    if (!own)
        return;
    pv::Prefix* const prefix = prefix_of_data(own);
    if (prefix && pv::is_router_position(prefix->hop()))
        prefix->next_hop();
    mark(own, 0);
    send(diverted_output, own);
}

void PathAttack::alter(Packet* packet) {
    WritablePacket* const own = packet->uniqueify();
    if (!own)
        return;
    if (own->length() > 0)
        own->data()[own->length() - 1] ^= 1;
    mark(own, sim::Label::altered);
    send(0, own);
}

void PathAttack::replay(Packet* packet) {
    Packet* const copy = packet->clone();
    send(0, packet);
    if (!copy)
        return;
    mark(copy, sim::Label::copy);
    send(0, copy);
}

void PathAttack::add_handlers() {
    const auto read_tampered = [](Element* element, void*) {
        return String(static_cast<PathAttack*>(element)->_picked);
    };
    add_read_handler("tampered", read_tampered, 0);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathAttack)
ELEMENT_REQUIRES(userlevel)
ELEMENT_LIBS(-lpathval)
