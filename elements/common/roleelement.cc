#include <click/config.h>
#include "elements/common/roleelement.hh"
CLICK_DECLS

void* RoleElement::cast(const char* name) {
    return pv::Chars(name) == "RoleElement" ? this : EngineElement::cast(name);
}

int RoleElement::initialize(ErrorHandler* errh) {
    for (unsigned i = 0; i < thread_count(); ++i) {
        pv::Own<Worker> worker(new Worker(*this));
        if (!worker || !worker->allocate() || !_workers.push(pv::moved(worker)))
            return errh->error("out of memory");
        _pause.add(_workers.back()->pass);
    }
    // All on the first thread. Click holds a thread's timer lock while a timer runs, and the packets
    // that ours release start the next element's: with two such locks, two threads could deadlock.
    _timer.initialize(router());
    _upkeep_timer.initialize(router());
    upkeep();
    return 0;
}

// The new configuration does not run yet, so what the old role holds waits for the first timer.
void RoleElement::take_state(Element* element, ErrorHandler*) {
    RoleElement* const old = static_cast<RoleElement*>(element->cast("RoleElement"));
    if (!old || !old->_role || !(pv::Chars(old->class_name()) == class_name()))
        return;
    _workers[0]->counters = old->counters();
    _workers[0]->held = pv::i64(old->held());
    for (const pv::Own<Worker>& worker : old->_workers) {
        worker->held = 0;
        for (int input = 0; input < pv::smaller(neighbours(), old->neighbours()); ++input)
            _workers[0]->drops_by_input[input] += worker->drops_by_input[input];
    }
    if (old->_retired) { // that configuration never ran
        _retired = pv::moved(old->_retired);
        old->_role = {};
    } else {
        _retired = pv::moved(old->_role);
    }
    _upkeep_timer.schedule_after(Timestamp());
}

void RoleElement::finish_retired(Worker& worker) {
    if (const pv::Own<pv::Role> retired = pv::moved(_retired))
        worker.take_over(*retired, *_role);
}

void RoleElement::cleanup(CleanupStage) {
    if (const pv::u64 lost = held()) {
        click_chatter("%s: warning: stopped while holding %s packets; write to PathInfo's 'flush' "
                      "handler before stopping",
                      declaration().c_str(), String(lost).c_str());
        Worker& worker = *_workers[0];
        _verbose = false, _logged.store(true);
        finish_retired(worker);
        _role->flush(worker);
        for (int port = 0; port < noutputs(); ++port)
            worker.output(port).for_each([](Packet* packet) { packet->kill(); });
    }
}

template <class Step>
inline void RoleElement::drive(bool alone, const Step& step) {
    pv::Processor::acquire(); // in the kernel, a worker belongs to a processor
    const unsigned thread = _workers.size() > 1 ? click_current_cpu_id() : 0;
    Worker& worker = *_workers[thread < _workers.size() ? thread : 0];
    alone ? _pause.acquire() : worker.pass.acquire();
    worker.now = now();
    step(worker);
    depart(worker, alone);
}

// Packets leave only once the worker is free again: a reply may come back in before a push returns.
inline void RoleElement::depart(Worker& worker, bool alone) {
    if (__builtin_expect(worker.uses_other_outputs || worker.learnt_keys, false))
        return depart_in_full(worker, alone);
    const Departures accepted = worker.accepted.all(), rejected = worker.rejected.all();
    const bool holds_more = worker.holds_more;
    worker.holds_more = false;
    alone ? _pause.release() : worker.pass.release();
    pv::Processor::release();
    if (holds_more)
        start_ticking();
    if (accepted.count)
        emit(0, accepted);
    if (rejected.count)
        emit(worker.reject_output, rejected);
}

void RoleElement::depart_in_full(Worker& worker, bool alone) {
    const int ports = noutputs();
    auto* const outputs = static_cast<Departures*>(__builtin_alloca(ports * sizeof(Departures)));
    for (int port = 0; port < ports; ++port) {
        outputs[port] = worker.output(port);
        worker.output(port).count = 0;
    }
    const bool learnt_keys = worker.learnt_keys, holds_more = worker.holds_more;
    worker.uses_other_outputs = worker.learnt_keys = worker.holds_more = false;
    alone ? _pause.release() : worker.pass.release();
    pv::Processor::release();

    if (holds_more)
        start_ticking();
    if (learnt_keys) {
        share_keys();
        drive(false, [&](Worker& again) { _role->keys_shared(again); });
    }
    for (int port = 0; port < ports; ++port)
        if (outputs[port].count)
            emit(port, outputs[port]);
}

void RoleElement::push(int input, Packet* packet) {
    drive(false, [&](Worker& worker) { worker.process_one(*_role, input, packet); });
}

#if HAVE_BATCH
void RoleElement::push_batch(int input, PacketBatch* batch) {
    drive(false, [&](Worker& worker) { worker.process(*_role, input, batch->first()); });
}

// FastClick prepares later elements only for the threads that are declared to reach them. Held
// packets also leave on the first thread, which runs our timers, and on that of any element that
// writes to `flush`, such as a DriverManager or a ControlSocket. Those have no ports.
bool RoleElement::get_spawning_threads(Bitvector& threads, bool, int) {
    constexpr bool upstream_threads_pass_too = true;
    if (_role && !_role->sends_later())
        return upstream_threads_pass_too;
    threads[0] = true;
    for (Element* const element : router()->elements())
        if (element->ninputs() == 0 && element->noutputs() == 0)
            threads[pv::larger(router()->home_thread_id(element), 0)] = true;
    return upstream_threads_pass_too;
}
#endif

inline void RoleElement::start_ticking() {
    if (!_ticking.load() && !_ticking.exchange(true))
        _timer.schedule_after(Timestamp::make_usec(_timeout_us / pv::ticks_per_timeout));
}

void RoleElement::upkeep() {
    const pv::Guard<Pause> paused(_pause);
    _role->upkeep(now());
    if (const pv::u32 period = _role->upkeep_ms())
        _upkeep_timer.schedule_after(Timestamp::make_usec(pv::i64(1000) * period));
}

void RoleElement::run_timer(Timer* timer) {
    if (timer == &_upkeep_timer) {
        upkeep();
        drive(true, [&](Worker& worker) {
            finish_retired(worker);
            _role->remind(worker);
        });
        return held() ? start_ticking() : void();
    }
    drive(false, [&](Worker& worker) { _role->tick(worker); });
    _ticking.store(false);
    if (held())
        start_ticking();
}

pv::u64 RoleElement::held() {
    const pv::Guard<Pause> paused(_pause);
    pv::i64 total = 0;
    for (const pv::Own<Worker>& worker : _workers)
        total += worker->held;
    return total;
}

void RoleElement::flush() {
    drive(true, [&](Worker& worker) {
        finish_retired(worker);
        _role->flush(worker);
    });
}

bool RoleElement::flush_is_lossy() {
    const pv::Guard<Pause> paused(_pause);
    return _role->flush_is_lossy();
}

void RoleElement::log(pv::Verdict reason) {
    if (_verbose || !_logged.exchange(true))
        click_chatter("%s: rejected a packet: %s%s", declaration().c_str(), pv::name_of(reason),
                      _verbose ? "" : " (VERBOSE true logs the rest)");
}

Counters RoleElement::counters() {
    const pv::Guard<Pause> paused(_pause);
    Counters total{};
    for (const pv::Own<Worker>& worker : _workers)
        for (pv::u32 i = 0; i < pv::verdict_count; ++i) {
            total.data[i] += worker->counters.data[i];
            total.control[i] += worker->counters.control[i];
        }
    return total;
}

void RoleElement::reset() {
    const pv::Guard<Pause> paused(_pause);
    for (const pv::Own<Worker>& worker : _workers) {
        worker->counters = {};
        for (pv::u64& drops : worker->drops_by_input)
            drops = 0;
    }
    _role->reset();
}

namespace {
enum CounterHandler { h_count, h_drops, h_details, h_kinds };
} // namespace

// The first three are about data packets, and the next three about control messages.
String RoleElement::read_counter(Element* element, void* thunk) {
    const auto which = reinterpret_cast<pv::usize>(thunk);
    const Counters counters = static_cast<RoleElement*>(element)->counters();
    const pv::u64* const counts = which < h_kinds ? counters.data : counters.control;
    pv::u64 passed = 0, dropped = 0;
    pv::Text details;
    for (pv::u32 i = 0; i < pv::verdict_count; ++i) {
        const bool rejection = pv::is_rejection(pv::Verdict(i));
        (rejection ? dropped : passed) += counts[i];
        if (rejection && counts[i])
            details << counts[i] << "\t" << pv::name_of(pv::Verdict(i)) << "\n";
    }
    if (which % h_kinds == h_details)
        return string_of(details.chars());
    return String(which % h_kinds == h_count ? passed : dropped);
}

String RoleElement::report(pv::Chars name) {
    pv::Text text;
    {
        const pv::Guard<Pause> paused(_pause);
        _role->report(name, text);
    }
    return string_of(text.chars()); // in the kernel, making a long String may sleep
}

String RoleElement::read_report(Element* element, void* index) {
    RoleElement& self = *static_cast<RoleElement*>(element);
    return self.report(self._reports.word(reinterpret_cast<pv::usize>(index)));
}

void RoleElement::add_handlers() {
    pv::Chars names = "count drops drop_details control_count control_drops control_drop_details";
    for (int i = 0; !names.empty(); ++i)
        add_read_handler(string_of(names.take_word()), read_counter, i);
    names = _reports = _role->reports();
    for (int i = 0; !names.empty(); ++i)
        add_read_handler(string_of(names.take_word()), read_report, i);

    add_read_handler(
        "held", [](Element* e, void*) { return String(static_cast<RoleElement*>(e)->held()); }, 0);
    add_write_handler(
        "flush",
        [](const String&, Element* e, void*, ErrorHandler*) {
            static_cast<RoleElement*>(e)->flush();
            return 0;
        },
        0, Handler::f_button);
    add_write_handler(
        "reset",
        [](const String&, Element* e, void*, ErrorHandler*) {
            static_cast<RoleElement*>(e)->reset();
            return 0;
        },
        0, Handler::f_button);
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(RoleElement)
