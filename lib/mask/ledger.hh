// Algorithm 2's counters: what a destination saw of each epoch, and what that adds up to.
#pragma once
#include "lib/mask/receipts.hh"

namespace pathval::mask {

/// The outcome of one epoch, as the acknowledgement carries it.
struct Summary {
    struct Row {
        Be32 expected, seen, replayed;
        Be32 faults;
    };
    enum Fault : u32 { lost = 1, replayed = 2 };

    Be32 first, number; // the epoch
    Row rows[max_hops];

    static constexpr u32 size_for(u32 rows) { return 2 * sizeof(Be32) + rows * sizeof(Row); }
};

/// The sum of a session's summaries.
struct Totals {
    struct Row {
        u64 expected, seen, replayed;
        u32 faults;
    };

    u64 epochs, violations;
    Row rows[max_hops];

    void add(const Summary& summary, u32 row_count);
};

/// What an end knows of a session's epochs. The elements of a node share it.
class Ledger : public Shared {
  public:
    /// A packet whose marks are right.
    struct Sighting {
        Epoch epoch;
        u32 seq, timestamp, row;
        bool replayed;
    };
    /// Is told of each epoch that closes.
    struct Listener {
        virtual void closed(const Summary& summary) = 0;
    };

    /// `tolerance` is Equation 10's beta, in percent.
    void record(const Sighting& packet, const Policy& policy, u32 tolerance, Listener& listener);

    Lock lock; // over everything here
    Totals totals{};
    u32 acknowledgements = 0; // that a destination has sent
    Receipts receipts;        // a source's

  private:
    struct Counters {
        Epoch epoch;
        bool open, judged;
        u32 arrivals;
        u32 seen[max_hops], replayed[max_hops];

        void start(Epoch started, bool to_be_judged) {
            zero_bytes(this, sizeof *this);
            epoch = started, open = true, judged = to_be_judged;
        }
    };
    struct Call {
        const Policy& policy;
        u32 tolerance;
        Listener& listener;
    };

    void restart(const Sighting& packet, const Call& call);
    void advance(const Sighting& packet, const Call& call);
    void close(Counters& counters, const Call& call);

    Counters _older{}, _latest{};
    u32 _newest_timestamp = 0, _top_sequence = 0;
    u32 _restart_timestamp = 0; // earlier packets are from before the source restarted
    bool _restarted = false;
    Summary _summary;
};

} // namespace pathval::mask
