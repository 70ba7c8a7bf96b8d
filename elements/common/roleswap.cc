// How a RoleElement takes over from its predecessor in a hot swap: counters, and packets that wait.
#include <click/config.h>
#include "elements/common/roleelement.hh"
CLICK_DECLS

// The new configuration does not run yet, so the old one's packets wait for the first timer, or for
// the first turn if the element takes turns.
void RoleElement::take_state(Element* element, ErrorHandler* errh) {
    RoleElement* const old = static_cast<RoleElement*>(element->cast(cast_to::role_element));
    if (!old || !old->_role || pv::Chars(old->class_name()) != class_name())
        return;
    if (!inherit_retired_inputs(*old)) {
        errh->error("out of memory");
        return;
    }
    inherit_counters(*old);
    inherit_inbox(*old);

    const Departures unpulled = old->_outbox.take_all();
    if (unpulled.count > 0)
        _outbox.add(unpulled);

    if (old->_retired) { // that configuration never ran
        _retired = pv::moved(old->_retired);
        old->_role = {};
    } else {
        _retired = pv::moved(old->_role);
    }
    _upkeep_timer.schedule_after(Timestamp());
    if (takes_turns())
        _task.wake();
}

pv::u16 RoleElement::successor_of(pv::u32 old_input, const RoleElement& old) const {
    if (old_input == no_input)
        return no_input;
    const pv::u16 input = _neighbours.successor_of(old_input, old._neighbours);
    return input < _workers[0]->inputs.size() ? input : no_input;
}

// False when memory runs out.
bool RoleElement::inherit_retired_inputs(const RoleElement& old) {
    // If that configuration never ran, its held packets are still those of the one before.
    const bool never_ran = bool(old._retired);
    const pv::u32 inputs = never_ran ? old._retired_inputs.size() : old._workers[0]->inputs.size();
    for (pv::u32 input = 0; input < inputs; ++input) {
        const pv::u32 old_input = never_ran ? old._retired_inputs[input] : input;
        if (!_retired_inputs.push(successor_of(old_input, old)))
            return false;
    }
    return true;
}

void RoleElement::inherit_counters(RoleElement& old) {
    Worker& heir = *_workers[0];
    heir.held = pv::i64(old.held());

    const pv::Guard<pv::Pause> paused(old._pause);
    for (const pv::Own<Worker>& worker : old._workers) {
        worker->held = 0;
        heir.other_counters.add(worker->other_counters);
    }
    for (pv::u32 old_input = 0; old_input < old._workers[0]->inputs.size(); ++old_input) {
        const Worker::Input summary = old.summary_of(old_input);
        const pv::u16 input = successor_of(old_input, old);
        if (input == no_input)
            heir.other_counters.data.add(summary.counts);
        else
            heir.inputs[input].add(summary);
    }
}

void RoleElement::inherit_inbox(RoleElement& old) {
    const auto reject = [&](const Departures& packets, pv::Verdict reason) {
        _workers[0]->other_counters.data.add(reason, packets.count);
        packets.kill();
    };
    while (old._inbox.size() > 0) {
        const Inbox::Arrivals next = old._inbox.take(1);
        const pv::u16 input = successor_of(next.input, old);
        if (!_inbox.has_input(input)) { // The neighbour that sent it has no input any more.
            reject(next.packets, pv::Verdict::wrong_hop);
            continue;
        }
        if (!_inbox.add(input, next.packets.head)) // Several inputs may have become one.
            reject(next.packets, pv::Verdict::table_full);
    }
}

void RoleElement::finish_retired(Worker& worker) {
    const pv::Own<pv::Role> retired = pv::moved(_retired);
    if (retired && retired->as_holder)
        worker.take_over(*retired->as_holder, _retired_inputs.span(), *_role);
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(PathRoleSwap)
ELEMENT_REQUIRES(RoleElement)
