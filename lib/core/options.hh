// What the user chose for one element. A scheme ignores what it has no use for.
#pragma once
#include "lib/keys/topology.hh"

namespace pathval {

enum class PayloadPolicy : u8 { unset, always, adaptive, never };

/// The ages that a timestamp may have, in milliseconds.
struct Freshness {
    static constexpr u32 off = ~0U;
    static constexpr u32 longest = 24 * 3600 * 1000;

    u32 max_age = 2000;
    u32 skew = 1000;

    static i32 age(u32 timestamp, u64 now) { return i32(u32(now) - timestamp); }
    bool allows(u32 timestamp, u64 now) const {
        return __builtin_expect(u32(now) - timestamp + skew <= max_age + skew, true) ||
               max_age == off;
    }
};

/// The options that name no node.
struct Settings {
    static constexpr u32 largest_window = 1 << 24;
    static constexpr u32 largest_capacity = 1 << 22;

    u32 outputs = 1;
    bool splits = false; // a forwarder only parts what ends here from what goes on
    u32 threads = 1;
    bool aggregated = false;    // packets come group by group
    bool links_checked = false; // an aggregator took the inputs, and `from` is all predecessors
    bool sets_up_keys = false;  // the role is the node's part in DRKey

    Freshness freshness;
    PayloadPolicy payload = PayloadPolicy::unset;
    bool replay = false; // whether a router looks for replays
    u32 window = 65536;
    u32 sessions = 1024; // replay windows that a router keeps at most

    u32 tolerance = 5; // percent of an epoch that MASK lets go missing, or be replayed

    u32 mtu = 0; // 0 for IP's own limit
    u32 first_sequence = 0;

    u32 rate = 100;          // set-up messages a second that may cost public-key work
    u32 retry_ms = 100;      // until a set-up message is first sent again
    u32 lifetime_ms = 60000; // until a source sets up a session's successor

    u32 timeout_us = 10000;
    u32 capacity = 0; // packets held at most; 0 for the scheme's default
};

struct Options : Settings {
    Array<NodeId> from; // the node behind each input
    Array<NodeId> to;   // a source's destination, or the node behind each output of a forwarder
};

} // namespace pathval
