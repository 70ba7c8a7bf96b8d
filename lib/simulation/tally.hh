// What became of each flow's packets.
#pragma once
#include "lib/base/map.hh"
#include "lib/base/text.hh"
#include "lib/simulation/label.hh"

namespace pathval::simulation {

enum class Fate : u8 { delivered, rejected, lost };

/// A packet at the end of its way. Times are in nanoseconds.
struct Ending {
    Fate fate;
    Label label;
    u32 bytes;
    u64 sent_at;
    u64 ended_at;
};

class Tally {
  public:
    /// False when memory runs out.
    [[nodiscard]] bool add(const Ending& ending);
    /// A line of JSON for each flow: see PathTally's manual.
    void write(Text& out) const;

  private:
    /// Packets whose latencies agree in their first ten bits.
    struct Bin {
        u64 packets;
        u64 first_latency;
        i64 sum_of_differences; // from that one, so that it cannot overflow
    };

    struct Flow {
        u64 sent, delivered, lost, overflowed, honest_rejected;
        u64 intact, intact_bytes;
        u64 headers, header_bytes;
        u64 attacked, caught, missed;
        // These are 0 until the event.
        u64 first_attack, first_catch, first_delivery, last_delivery;
        Map<u64, Bin> latencies;

        void add_origin(const Label& label);
        void add_attack(const Ending& ending);
        bool add_delivery(const Ending& ending);
        void write(Text& out) const;
    };

    Map<u32, Flow> _flows;
};

} // namespace pathval::simulation
