#include <click/config.h>
#include "elements/common/roleelement.hh"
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

void RoleElement::finish_retired(Worker& worker) {
    const pv::Own<pv::Role> retired = pv::moved(_retired);
    if (retired && retired->as_holder)
        worker.take_over(*retired->as_holder, _retired_inputs.span(), *_role);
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

// Entering and leaving the role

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

// The same for all outputs, and for new keys.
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

inline void RoleElement::send(int port, const Departures& packets) {
    if (packets.count == 0)
        return;
    if (port == pv::accepted_output && _is_pulled)
        _outbox.add(packets);
    else
        push_list(port, packets);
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

// Turns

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

void RoleElement::discard_inbox() {
    while (_inbox.size() > 0)
        _inbox.take(Inbox::most_for_an_input).packets.kill();
}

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

inline void RoleElement::start_ticking() {
    if (_ticking.load() || _ticking.exchange(true)) // the plain load spares most calls a lock
        return;
    _tick_timer.schedule_after(Timestamp::make_usec(_timeout_us / pv::ticks_per_timeout));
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
ELEMENT_REQUIRES(PathWorker)
