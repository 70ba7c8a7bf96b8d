#include <click/config.h>
#include "elements/simulation/pathtraffic.hh"
#include "elements/common/choicearg.hh"
CLICK_DECLS

PathTraffic::PathTraffic() : _timer(this) {
#if HAVE_BATCH
    in_batch_mode = BATCH_MODE_YES;
#endif
}

int PathTraffic::configure(Vector<String>& conf, ErrorHandler* errh) {
    String rate;
    String lengths = "1000";
    sim::Arrivals arrivals = sim::Arrivals::even;
    uint64_t seed = 0;
    if (Args(conf, this, errh)
            .read_mp("FLOW", _flow)
            .read_mp("RATE", WordArg(), rate)
            .read_mp("COUNT", _count)
            .read("LENGTHS", AnyArg(), lengths)
            .read("ARRIVALS", ChoiceArg{"even poisson"}, arrivals)
            .read("SEED", seed)
            .complete() < 0)
        return -1;
    if (_flow == 0 || _count == 0)
        return errh->error("FLOW and COUNT must be above 0");
    lengths = cp_unquote(lengths);
    pv::Text why;
    if (!_schedule.load(chars_of(rate), chars_of(lengths), arrivals, seed, why))
        return complain(errh, why);
    return 0;
}

int PathTraffic::initialize(ErrorHandler* errh) {
    if (SimulatedElement::initialize(errh) < 0)
        return -1;
    _timer.initialize(this);
    _timer.schedule_after(Timestamp());
    return 0;
}

// The first call only starts the clock, since other elements may take long to initialize.
void PathTraffic::run_timer(Timer*) {
    if (_started_at == 0)
        _started_at = now();
    else
        send_next();

    if (_sent < _count)
        wait_for_next();
    else
        router()->please_stop_driver();
}

void PathTraffic::wait_for_next() {
    const pv::u64 due = _started_at + _schedule.next_time();
    const pv::u64 time = now();
    _timer.schedule_after(Timestamp::make_nsec(due > time ? due - time : 0));
}

void PathTraffic::send_next() {
    constexpr pv::u32 headroom = 512; // spares most sources a copy
    const pv::u32 number = _sent;
    ++_sent;
    const pv::u32 length = _schedule.next_length();
    WritablePacket* const packet = Packet::make(headroom, nullptr, length, 0);
    if (!packet) {
        warn(*this, "out of memory");
        return;
    }
    pv::zero_bytes(packet->data(), length);
    packet->set_timestamp_anno(Timestamp::now());
    sim::Label label{};
    label.flow = _flow;
    label.number = number;
    set_label(packet, label);
    send(0, packet);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathTraffic)
ELEMENT_REQUIRES(userlevel)
ELEMENT_LIBS(-lpathval)
