#include "lib/mask/ledger.hh"

namespace pathval::mask {

// An epoch closes once this many packets of the next have come, which allows for reordering.
static u32 grace(const Policy& policy) {
    return smaller(200U, policy.base);
}

void Totals::add(const Summary& summary, u32 row_count) {
    u32 faults = 0;
    for (u32 i = 0; i < row_count; ++i) {
        const Summary::Row& row = summary.rows[i];
        rows[i].expected += row.expected, rows[i].seen += row.seen,
            rows[i].replayed += row.replayed;
        rows[i].faults |= row.faults;
        faults |= row.faults;
    }
    ++epochs;
    violations += faults != 0;
}

// Algorithm 2, lines 3 and 6
void Ledger::record(const Sighting& packet, const Policy& policy, u32 tolerance,
                    Listener& listener) {
    if (packet.replayed) { // against its own epoch while that is open
        ++(_older.open && _older.epoch == packet.epoch ? _older : _latest).replayed[packet.row];
        return;
    }
    const Call call{policy, tolerance, listener};
    const u32 sequence = packet.epoch.first + packet.seq;
    const bool newest = i32(packet.timestamp - _newest_timestamp) > 0;
    const bool ahead = i32(sequence - _top_sequence) > 0;
    if (!_latest.open || (newest && !ahead))
        restart(packet, call);
    else if (_restarted && i32(packet.timestamp - _restart_timestamp) < 0)
        return;
    else if (ahead && !(packet.epoch == _latest.epoch))
        advance(packet, call);
    _newest_timestamp = newest ? packet.timestamp : _newest_timestamp;
    _top_sequence = ahead ? sequence : _top_sequence;

    if (_older.open && packet.epoch == _older.epoch)
        ++_older.seen[packet.row];
    if (packet.epoch == _latest.epoch) {
        ++_latest.seen[packet.row];
        if (++_latest.arrivals == grace(policy))
            close(_older, call);
    }
}

// The first packet, or the first of a source that restarted. Its unfinished epoch is no alarm, and
// neither is an epoch that began before this destination did.
void Ledger::restart(const Sighting& packet, const Call& call) {
    close(_older, call);
    _restarted = _latest.open;
    _restart_timestamp = _newest_timestamp = packet.timestamp;
    _top_sequence = packet.epoch.first + packet.seq;
    _latest.start(packet.epoch, packet.epoch.number == 0);
}

// Moves on to the packet's epoch, through any that were wholly lost.
void Ledger::advance(const Sighting& packet, const Call& call) {
    constexpr u32 longest_gap = 1 << 16; // epochs; bounds the work for one packet
    Epoch epoch = _latest.epoch;
    for (u32 gap = 0; gap < longest_gap && i32(packet.epoch.first - epoch.first) > 0; ++gap)
        epoch = call.policy.after(epoch);
    if (!(epoch == packet.epoch))
        return restart(packet, call);
    while (!(_latest.epoch == packet.epoch)) {
        close(_older, call);
        _older = _latest;
        _latest.start(call.policy.after(_older.epoch), true);
    }
    _restarted = false;
}

// Algorithm 2, lines 7-10, and Equation 10
void Ledger::close(Counters& counters, const Call& call) {
    const bool judged = counters.open && counters.judged;
    counters.open = false;
    if (!judged)
        return;
    u32 expected[max_hops];
    call.policy.share_out(call.policy.length(counters.epoch), expected);
    _summary.first = counters.epoch.first, _summary.number = counters.epoch.number;
    for (u32 i = 0; i < call.policy.rows(); ++i) {
        const auto too_many = [&](u32 count) {
            return count > 0 && u64(100) * count >= call.tolerance * expected[i];
        };
        const u32 missing = expected[i] - smaller(counters.seen[i], expected[i]);
        const u32 faults =
            too_many(missing) * Summary::lost | too_many(counters.replayed[i]) * Summary::replayed;
        _summary.rows[i] = {expected[i], counters.seen[i], counters.replayed[i], faults};
    }
    totals.add(_summary, call.policy.rows());
    call.listener.closed(_summary);
}

} // namespace pathval::mask
