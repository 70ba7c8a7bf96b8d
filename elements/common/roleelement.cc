#include <click/config.h>
#include "elements/common/roleelement.hh"
#include "elements/common/roledrive.hh"
CLICK_DECLS

// Starting and stopping

// Click lets no task sleep that pulls from an output which a pushed input leads to. What a control
// message releases here goes through the outbox, which wakes the task.
const char* RoleElement::flow_code() const {
    if (_is_pulled && ninputs() > pv::control_input && !input_is_pull(pv::control_input))
        return "xy/x[xy]"; // input 1 does not reach output 0
    return EngineElement::flow_code();
}

void* RoleElement::cast(const char* name) {
    const pv::Chars wanted = name;
    if (wanted == cast_to::role_element)
        return this;
    if (wanted == cast_to::flushable)
        return static_cast<pv::Flushable*>(this);
    if (wanted == Notifier::EMPTY_NOTIFIER && _is_pulled)
        return _outbox.notifier();
    return EngineElement::cast(name);
}

int RoleElement::configure(Vector<String>& conf, ErrorHandler* errh) {
    _is_pulled = output_is_pull(0);
#if HAVE_BATCH
    if (_is_pulled) // it makes batches of its own, whatever pulls it
        in_batch_mode = BATCH_MODE_YES;
#endif
    return configure_role(conf, errh);
}

Worker::Settings RoleElement::worker_settings() const {
    Worker::Settings settings;
    settings.outputs = noutputs();
    settings.neighbours = ninputs();
    return settings;
}

int RoleElement::initialize(ErrorHandler* errh) {
    const Worker::Settings settings = worker_settings();
    for (unsigned i = 0; i < thread_count(); ++i) {
        pv::Own<Worker> worker(new Worker(settings, _log));
        if (!worker || !worker->allocate())
            return errh->error("out of memory");
        if (!_workers.push(pv::moved(worker)))
            return errh->error("out of memory");
        _pause.add(_workers.back()->pass);
    }
    if (_is_pulled)
        _outbox.start_notifying(router());
    if (takes_turns()) {
        if (!_inbox.allocate(ninputs()))
            return errh->error("out of memory");
        _task.initialize(*this, [](Element& self) { static_cast<RoleElement&>(self).take_turn(); });
    }
    // All on the first thread. Click holds a thread's timer lock while a timer runs, and the packets
    // that ours release start the next element's: with two such locks, two threads could deadlock.
    _tick_timer.initialize(router());
    _upkeep_timer.initialize(router());
    upkeep();
    return 0;
}

void RoleElement::cleanup(CleanupStage) {
    const Departures unpulled = _outbox.take_all();
    if (unpulled.count > 0) {
        warn(*this, "stopped with ", unpulled.count, " accepted packets that were not pulled yet");
        unpulled.kill();
    }
    if (all_held() > 0) {
        warn(*this, "stopped while holding ", all_held(),
             " packets; write to PathInfo's 'flush' handler before stopping");
        discard_inbox();
        discard_held();
    }
}

void RoleElement::discard_held() {
    Worker& worker = *_workers[0];
    _log.silence();
    worker.witness = nullptr;
    finish_retired(worker);
    if (_role->as_holder)
        _role->as_holder->flush(worker);
    for (int port = 0; port < noutputs(); ++port)
        worker.output(port).take_all().kill();
}

// Leaving the role

void RoleElement::depart_in_full(Worker& worker, Access access) {
    const int ports = noutputs();
    auto* const outputs = static_cast<Departures*>(__builtin_alloca(ports * sizeof(Departures)));
    for (int port = 0; port < ports; ++port)
        outputs[port] = worker.output(port).take_all();
    const bool learnt_keys = worker.learnt_keys;
    worker.learnt_keys = false;
    worker.uses_other_outputs = false;
    leave(worker, access);

    if (learnt_keys) {
        share_keys();
        drive(Access::shared, [&](Worker& again) {
            if (_role->as_holder)
                _role->as_holder->keys_shared(again);
        });
    }
    for (int port = 0; port < ports; ++port)
        send(port, outputs[port]);
}

// Push and pull

void RoleElement::push(int input, Packet* packet) {
    if (takes_turns()) {
        wait_for_turn(input, packet);
        return;
    }
    drive(Access::shared, [&](Worker& worker) { worker.process_one(*_role, input, packet); });
}

Packet* RoleElement::pull(int) {
    Packet* const ready = _outbox.take_one();
    if (ready)
        return ready;
    if (takes_turns()) { // The outbox wakes the puller when it has packets.
        _puller_waits.store(true);
        _task.wake();
        return nullptr;
    }
    refill_outbox();
    return _outbox.take_one();
}

// Only a pull that finds the outbox empty leads here, which bounds what is in it.
// The attribute has underscores because Linux makes `noinline` a macro.
[[gnu::__noinline__]] void RoleElement::refill_outbox() {
    const pv::u32 pulled = work_on_next_input();
    if (_outbox.claim_tick(pulled))
        tick();
}

// It goes round the inputs. Returns how many packets the first that has any gave.
pv::u32 RoleElement::work_on_next_input() {
    const unsigned most = takes_turns() ? pv::packets_in_a_turn : pv::max_burst;
    for (int tried = 0; tried < ninputs(); ++tried) {
        const int input = ninputs() > 1 ? _next_pulled_input.fetch_add(1) % ninputs() : 0;
        if (!input_is_pull(input))
            continue;
        const Departures burst = pull_list(input, most);
        if (burst.count == 0)
            continue;
        drive(Access::shared, [&](Worker& worker) { worker.process(*_role, input, burst.head); });
        return burst.count;
    }
    return 0;
}

#if HAVE_BATCH
void RoleElement::push_batch(int input, PacketBatch* batch) {
    drive(Access::shared, [&](Worker& worker) { worker.process(*_role, input, batch->first()); });
}

PacketBatch* RoleElement::pull_batch(int, unsigned most) {
    if (most == 0)
        return nullptr;
    Departures taken = _outbox.take(most);
    if (taken.count == 0) {
        refill_outbox();
        taken = _outbox.take(most);
    }
    return taken.count > 0 ? batch_of(taken) : nullptr;
}

// FastClick prepares later elements only for the threads that are declared to reach them.
bool RoleElement::get_spawning_threads(Bitvector& threads, bool, int) {
    constexpr bool upstream_threads_pass_too = true;
    if (_is_pulled) { // whichever thread pulls output 0 pushes on the others
        for (int thread = 0; thread < threads.size(); ++thread)
            threads[thread] = true;
        return upstream_threads_pass_too;
    }
    if (!_sends_later && !router()->hotswap_router()) // a hot swap may leave it packets to send
        return upstream_threads_pass_too;
    // Held packets also leave on the first thread, which runs our timers, and on that of any
    // element that writes to `flush`, such as a DriverManager. Those have no ports.
    threads[0] = true;
    for (Element* const element : router()->elements())
        if (element->ninputs() == 0 && element->noutputs() == 0)
            threads[pv::larger(router()->home_thread_id(element), 0)] = true;
    return upstream_threads_pass_too;
}
#endif

// Timers

void RoleElement::run_timer(Timer* timer) {
    if (timer == &_upkeep_timer) {
        upkeep();
        remind();
    } else if (_is_pulled) {
        _outbox.ask_for_tick();
    } else if (takes_turns()) {
        _inbox.ask_for_tick();
        _task.wake();
    } else {
        tick();
    }
}

void RoleElement::tick() {
    drive(Access::shared, [&](Worker& worker) {
        if (_role->as_holder)
            _role->as_holder->tick(worker);
    });
    _ticking.store(false);
    if (held() > 0)
        start_ticking();
}

void RoleElement::upkeep() {
    const pv::Guard<pv::Pause> paused(_pause);
    pv::Periodic* const periodic = _role->as_periodic;
    if (!periodic)
        return;
    periodic->upkeep(now());
    if (periodic->period_ms() > 0)
        _upkeep_timer.schedule_after(Timestamp::make_usec(pv::i64(1000) * periodic->period_ms()));
}

// This is also where the packets from before a hot swap go on, unless they have to wait for a turn.
void RoleElement::remind() {
    if (!_is_pulled)
        send(pv::accepted_output, _outbox.take_all());
    drive(Access::alone, [&](Worker& worker) {
        if (!takes_turns())
            finish_retired(worker);
        if (_role->as_periodic)
            _role->as_periodic->remind(worker);
    });
    if (held() > 0)
        start_ticking();
}

// Handlers

pv::u64 RoleElement::held() {
    const pv::Guard<pv::Pause> paused(_pause);
    pv::i64 total = 0;
    for (const pv::Own<Worker>& worker : _workers)
        total += worker->held;
    return total;
}

void RoleElement::flush() {
    drive(Access::alone, [&](Worker& worker) {
        finish_retired(worker);
        if (_role->as_holder)
            _role->as_holder->flush(worker);
    });
}

bool RoleElement::flush_is_lossy() {
    const pv::Guard<pv::Pause> paused(_pause);
    return _role->as_holder && _role->as_holder->flush_is_lossy();
}

Counters RoleElement::counters() {
    const pv::Guard<pv::Pause> paused(_pause);
    Counters total;
    for (const pv::Own<Worker>& worker : _workers)
        total.add(worker->all_counters());
    return total;
}

Worker::Input RoleElement::summary_of(pv::u32 input) const {
    Worker::Input summary;
    for (const pv::Own<Worker>& worker : _workers)
        summary.add(worker->inputs[input]);
    return summary;
}

void RoleElement::reset() {
    const pv::Guard<pv::Pause> paused(_pause);
    for (const pv::Own<Worker>& worker : _workers) {
        worker->other_counters = {};
        for (Worker::Input& input : worker->inputs)
            input.counts = {};
    }
    _role->reset();
}

String RoleElement::read_counter(Element* element, void* index) {
    const CounterHandler& handler = counter_handlers[number_in(index)];
    return handler.read(static_cast<RoleElement*>(element)->counters());
}

void RoleElement::add_handlers() {
    for (const CounterHandler& handler : counter_handlers)
        add_read_handler(handler.name, read_counter, int(&handler - counter_handlers));

    const auto read_held = [](Element* element, void*) {
        return String(static_cast<RoleElement*>(element)->all_held());
    };
    const auto write_flush = [](const String&, Element* element, void*, ErrorHandler*) {
        RoleElement& self = *static_cast<RoleElement*>(element);
        self.empty_inbox();
        self.flush();
        return 0;
    };
    const auto write_reset = [](const String&, Element* element, void*, ErrorHandler*) {
        static_cast<RoleElement*>(element)->reset();
        return 0;
    };
    add_read_handler("held", read_held, 0);
    add_write_handler("flush", write_flush, 0, Handler::f_button);
    add_write_handler("reset", write_reset, 0, Handler::f_button);
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(RoleElement)
ELEMENT_REQUIRES(PathWorker PathRoleSwap PathRoleTurns)
