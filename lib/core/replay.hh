// Replay detection: one sliding window per session, in a bounded table.
#pragma once
#include "lib/core/scheme.hh"

namespace pathval {

/// The bitmap of RFC 6479, over sequence numbers modulo 2^32.
class ReplayWindow {
  public:
    [[nodiscard]] bool allocate(u32 size);
    /// Forgets everything, and accepts `sequence`.
    void restart(u32 sequence);
    Verdict accept(u32 sequence);

    /// Whether `sequence` is ahead of all accepted ones, by no more than the window's size.
    bool is_next(u32 sequence) const { return sequence - _top - 1 < _size; }

  private:
    u64& word(u32 sequence) { return _words[sequence / 64 & (_words.size() - 1)]; }

    Array<u64> _words;
    u32 _size = 0;
    u32 _top = 0;
};

/// A session's history. A source counts upwards as time passes, so a packet with the newest
/// timestamp whose number does not follow comes from a source that restarted. It opens a new
/// window, and earlier timestamps stay with the old one.
class ReplayHistory {
  public:
    [[nodiscard]] bool allocate(u32 window);
    /// Only for a verified packet. `time` is its timestamp as wall-clock milliseconds.
    Verdict accept(u32 sequence, i64 time, u64 now);
    i64 newest() const { return _newest; }

  private:
    static constexpr i64 never = -(i64(1) << 62);

    struct Run {
        ReplayWindow window;
        i64 start = never; // the earliest time that belongs to it
    };
    Run _runs[2];
    u32 _latest = 0;
    i64 _newest = never;
    u64 _restart_seen = 0; // by our own clock
};

class ReplayTable : public Shared {
  public:
    /// The node's table for this duty; null when memory runs out.
    static ReplayTable* of(const Setup& setup);

    ReplayTable(u32 window, u32 capacity) : _window(window) { _capacity.store(capacity); }

    /// Only for a verified packet.
    Verdict accept(const SessionId& session, u32 sequence, u32 timestamp, u64 now);

    bool check(Datagram& packet, const SessionId& session, u32 timestamp, u64 now) {
        packet.verdict = accept(session, prefix_of(packet).sequence, timestamp, now);
        return packet.ok();
    }

    /// Lets a session go once packets of its newest timestamp are stale.
    void keep_for(u32 max_age) { _max_age.store(larger(_max_age.load(), max_age)); }

  private:
    struct Entry : Allocated {
        SessionId session;
        ReplayHistory history;
        Own<Entry> next;
    };
    struct alignas(cache_line) Bucket {
        Lock lock;
        Own<Entry> first;
    };
    static constexpr u32 bucket_count = 256;

    Entry* find_or_add(Bucket& bucket, const SessionId& session, Verdict& failure);
    bool forget_idle(u64 now);

    u32 _window;
    Atomic<u32> _capacity, _size, _max_age;
    Atomic<u64> _last_sweep;
    Bucket _buckets[bucket_count];
};

} // namespace pathval
