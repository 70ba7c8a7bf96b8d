#include "lib/core/replay.hh"

namespace pathval {

bool ReplayWindow::allocate(u32 size) {
    u32 words = 2; // one more than the window needs, and a power of two so that 2^32 wraps cleanly
    while (64 * (words - 1) < size)
        words *= 2;
    _size = size;
    return _words.extend(words);
}

void ReplayWindow::restart(u32 sequence) {
    zero_bytes(_words.data(), _words.size() * sizeof(u64));
    _top = sequence;
    word(sequence) = u64(1) << sequence % 64;
}

Verdict ReplayWindow::accept(u32 sequence) {
    if (i32(sequence - _top) > 0) {
        const u32 new_words = smaller((sequence - (_top & ~63U)) / 64, _words.size());
        for (u32 i = 1; i <= new_words; ++i)
            word(_top + 64 * i) = 0;
        _top = sequence;
    } else if (_top - sequence >= _size) {
        return Verdict::too_late;
    }
    const u64 bit = u64(1) << sequence % 64;
    if (word(sequence) & bit)
        return Verdict::replay;
    word(sequence) |= bit;
    return Verdict::accepted;
}

bool ReplayHistory::allocate(u32 window) {
    return _runs[0].window.allocate(window) && _runs[1].window.allocate(window);
}

Verdict ReplayHistory::accept(u32 sequence, i64 time, u64 now) {
    constexpr u64 clock_jitter = 1000;
    if (now + clock_jitter <
        _restart_seen) // the clock was set back, so times no longer tell the runs apart
        _runs[_latest].start = never;
    const bool first = _newest == never;
    if (time > _newest && (first || !_runs[_latest].window.is_next(sequence))) {
        _latest ^= 1;
        _runs[_latest].window.restart(sequence);
        _runs[_latest].start = first ? never : time;
        _newest = time, _restart_seen = now;
        return Verdict::accepted;
    }
    Run& run = _runs[time >= _runs[_latest].start ? _latest : _latest ^ 1];
    if (time < run.start)
        return Verdict::too_late;
    _newest = larger(_newest, time);
    return run.window.accept(sequence);
}

ReplayTable* ReplayTable::of(const Setup& setup) {
    const Options& options = setup.options;
    const bool host = setup.duty == Duty::source || setup.duty == Duty::destination;
    const u32 capacity = larger(options.sessions, host ? setup.paths().size() : 0);
    ReplayTable* const table = setup.state.shared<ReplayTable>(
        {"replay", options.window, {}, u32(setup.duty)}, options.window, capacity);
    if (table) {
        table->_capacity.store(larger(table->_capacity.load(), capacity));
        table->keep_for(options.freshness.max_age);
    }
    return table;
}

Verdict ReplayTable::accept(const SessionId& session, u32 sequence, u32 timestamp, u64 now) {
    Bucket& bucket = _buckets[hash_of(session) % bucket_count];
    Verdict failure = Verdict::table_full;
    do {
        const Guard<Lock> guard(bucket.lock);
        if (Entry* const entry = find_or_add(bucket, session, failure))
            return entry->history.accept(sequence, i64(now) - Freshness::age(timestamp, now), now);
    } while (forget_idle(now));
    return failure;
}

ReplayTable::Entry* ReplayTable::find_or_add(Bucket& bucket, const SessionId& session,
                                             Verdict& failure) {
    for (Entry* entry = bucket.first.get(); entry; entry = entry->next.get())
        if (entry->session == session)
            return entry;
    if (_size.fetch_add(1) < _capacity.load()) {
        Own<Entry> entry(new Entry);
        if (entry && entry->history.allocate(_window)) {
            entry->session = session;
            entry->next = moved(bucket.first);
            bucket.first = moved(entry);
            return bucket.first.get();
        }
        failure = Verdict::no_memory;
    }
    _size.fetch_add(-1);
    return nullptr;
}

// Sweeps at most ten times a second, so that a full table stays cheap.
bool ReplayTable::forget_idle(u64 now) {
    const u32 max_age = _max_age.load();
    if (max_age == Freshness::off || _last_sweep.exchange(now / 100) == now / 100)
        return false;
    for (Bucket& bucket : _buckets) {
        const Guard<Lock> guard(bucket.lock);
        for (Own<Entry>* link = &bucket.first; *link;) {
            if (i64(now) - (*link)->history.newest() <= max_age) {
                link = &(*link)->next;
                continue;
            }
            *link = moved((*link)->next);
            _size.fetch_add(-1);
        }
    }
    return true;
}

} // namespace pathval
