#include <click/config.h>
#include "elements/simulation/pathlink.hh"
#include "elements/simulation/prefixof.hh"
CLICK_DECLS

static constexpr int lost_output = 1;

void* PathLink::cast(const char* name) {
    if (pv::Chars(name) == cast_to::flushable)
        return static_cast<pv::Flushable*>(this);
    return SimulatedElement::cast(name);
}

int PathLink::configure(Vector<String>& conf, ErrorHandler* errh) {
    constexpr uint32_t longest_queue = 1 << 24;
    uint32_t delay_us = 0;
    uint64_t bandwidth = 0;
    uint32_t queue = 1000;
    uint32_t loss = 0;
    uint32_t reorder = 0;
    uint64_t seed = 0;
    if (Args(conf, this, errh)
            .read("DELAY", SecondsArg(6), delay_us)
            .read("BANDWIDTH", bandwidth)
            .read("QUEUE", queue)
            .read("LOSS", probability_arg, loss)
            .read("REORDER", probability_arg, reorder)
            .read("SEED", seed)
            .complete() < 0)
        return -1;
    if (queue > longest_queue)
        return errh->error("QUEUE can be %u at most", longest_queue);
    _delay = pv::u64(1000) * delay_us;
    _transmitter = sim::Transmitter(bandwidth, queue);
    _loss = sim::Lottery(loss, seed);
    _lateness = sim::Lottery(reorder, ~seed);
    return 0;
}

int PathLink::initialize(ErrorHandler* errh) {
    _timer.initialize(this);
    return SimulatedElement::initialize(errh);
}

void PathLink::cleanup(CleanupStage) {
    _punctual.take_all().kill();
    _late.take_all().kill();
}

void PathLink::note_header(const Packet* packet, sim::Label& label) {
    if (label.has(sim::Label::has_left))
        return;
    label.marks |= sim::Label::has_left;
    const pv::Prefix* const prefix = prefix_of_data(packet);
    label.header_size = prefix ? prefix->size() : 0;
}

void PathLink::take(int, Packet* packet) {
    constexpr pv::u64 lateness = 5'000'000;
    const pv::u64 time = now();
    pv::u64 due = 0;
    const bool has_room = _transmitter.take(packet->length(), time, due);

    sim::Label label = label_of(packet);
    note_header(packet, label);
    if (!has_room)
        label.marks |= sim::Label::overflowed;
    set_label(packet, label);
    if (!has_room || _loss.picks(label)) {
        send(lost_output, packet);
        return;
    }

    const bool is_late = _lateness.picks(label);
    due += is_late ? _delay + lateness : _delay;
    if (due == time) {
        send(0, packet);
        return;
    }
    set_time_due(packet, due);
    Departures& list = is_late ? _late : _punctual;
    list.append(packet);
    if (list_of_next().head == packet)
        wait_for_next();
}

// The list whose first packet arrives next. Some packet must be on its way.
Departures& PathLink::list_of_next() {
    if (_late.count == 0)
        return _punctual;
    if (_punctual.count == 0)
        return _late;
    return time_due(_late.head) < time_due(_punctual.head) ? _late : _punctual;
}

void PathLink::wait_for_next() {
    const pv::u64 due = time_due(list_of_next().head);
    const pv::u64 time = now();
    _timer.schedule_after(Timestamp::make_nsec(due > time ? due - time : 0));
}

void PathLink::deliver_until(pv::u64 time) {
    while (held() > 0 && time_due(list_of_next().head) <= time)
        send(0, list_of_next().take_first());
}

void PathLink::run_timer(Timer*) {
    deliver_until(now());
    if (held() > 0)
        wait_for_next();
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathLink)
ELEMENT_REQUIRES(userlevel)
ELEMENT_LIBS(-lpathval)
