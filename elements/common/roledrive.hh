// How a RoleElement enters and leaves its role. It is inline, since every packet goes this way.
#pragma once
#include "elements/common/roleelement.hh"
CLICK_DECLS

/// Calls step(worker) with this thread's worker, and then sends on what is ready.
template <class Step>
inline void RoleElement::drive(Access access, const Step& step) {
    Worker& worker = enter(access);
    step(worker);
    if (__builtin_expect(worker.uses_other_outputs || worker.learnt_keys, false))
        depart_in_full(worker, access);
    else
        depart(worker, access);
}

inline Worker& RoleElement::enter(Access access) {
    pv::Processor::acquire(); // in the kernel, a worker belongs to a processor
    const unsigned thread = _workers.size() > 1 ? click_current_cpu_id() : 0;
    Worker& worker = *_workers[thread < _workers.size() ? thread : 0];
    if (access == Access::alone)
        _pause.acquire();
    else
        worker.pass.acquire();
    worker.now = now();
    worker.witness = _role->witness_at_output;
    return worker;
}

inline void RoleElement::leave(Worker& worker, Access access) {
    const bool holds_more = worker.holds_more;
    worker.holds_more = false;
    if (access == Access::alone)
        _pause.release();
    else
        worker.pass.release();
    pv::Processor::release();
    if (holds_more)
        start_ticking();
}

// Packets leave only once the worker is free again: a reply may come back in before a push returns.
inline void RoleElement::depart(Worker& worker, Access access) {
    const Departures accepted = worker.accepted.take_all();
    const Departures rejected = worker.rejected.take_all();
    leave(worker, access);
    send(pv::accepted_output, accepted);
    send(worker.reject_output, rejected);
}

inline void RoleElement::send(int port, const Departures& packets) {
    if (packets.count == 0)
        return;
    if (port == pv::accepted_output && _is_pulled)
        _outbox.add(packets);
    else
        push_list(port, packets);
}

inline void RoleElement::start_ticking() {
    if (_ticking.load() || _ticking.exchange(true)) // the plain load spares most calls a lock
        return;
    _tick_timer.schedule_after(Timestamp::make_usec(_timeout_us / pv::ticks_per_timeout));
}

CLICK_ENDDECLS
