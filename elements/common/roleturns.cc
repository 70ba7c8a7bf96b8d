// How a RoleElement gives packets to a slow role in the kernel: from its task, a few at a time.
#include <click/config.h>
#include "elements/common/roledrive.hh"
CLICK_DECLS

void RoleElement::wait_for_turn(int input, Packet* packet) {
    if (_inbox.add(input, packet)) {
        _task.wake();
        return;
    }
    drive(Access::shared,
          [&](Worker& worker) { worker.refuse(input, packet, pv::Verdict::table_full); });
}

void RoleElement::take_turn() {
    if (!_has_had_turn)
        catch_up();
    _has_had_turn = true;

    if (_puller_waits.exchange(false))
        refill_outbox();
    const pv::u32 taken = work_on_inbox();
    if (_inbox.claim_tick(taken))
        tick();
    if (taken > 0)
        _task.wake();
}

// What was held before a hot swap is older than all that waits, so it must go first.
void RoleElement::catch_up() {
    drive(Access::alone, [&](Worker& worker) { finish_retired(worker); });
}

// Returns how many packets it took.
pv::u32 RoleElement::work_on_inbox() {
    const Inbox::Arrivals next = _inbox.take(pv::packets_in_a_turn);
    if (next.packets.count == 0)
        return 0;
    drive(Access::shared,
          [&](Worker& worker) { worker.process(*_role, next.input, next.packets.head); });
    return next.packets.count;
}

// The inbox may go on filling, so this takes only as many packets as it has now.
bool RoleElement::empty_inbox() {
    const pv::u32 waiting = _inbox.size();
    if (waiting == 0)
        return false;
    catch_up();

    pv::u32 done = 0;
    while (done < waiting) {
        const pv::u32 taken = work_on_inbox();
        if (taken == 0)
            break;
        done += taken;
        pv::let_others_run();
    }
    return done > 0;
}

void RoleElement::discard_inbox() {
    while (_inbox.size() > 0)
        _inbox.take(Inbox::most_for_an_input).packets.kill();
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(PathRoleTurns)
ELEMENT_REQUIRES(RoleElement)
