// One thread's side of an element: it lends Click's packets to a role, and sorts and counts them after.
#pragma once
#include "elements/common/departures.hh"
#include "lib/core/role.hh"
CLICK_DECLS

struct Counters {
    pv::u64 data[pv::verdict_count];
    pv::u64 control[pv::verdict_count];
};

class RoleElement;

class Worker final : public pv::Context {
  public:
    explicit Worker(RoleElement& element);

    /// Everything below needs this lock. Another thread takes it only to run a handler.
    pv::Lock lock;

    /// Until the next call, packets go to `outputs`, one entry for each of the element's.
    /// With null they are freed.
    void begin(Departures* outputs) {
        _outputs = outputs;
        now = pv::wall_clock_ms();
    }
    /// Gives a list of packets to the role, burst by burst.
    void process(pv::Role& role, int input, Packet* list);

    /// Flushes the role of an earlier configuration, and gives `role` what that could not finish.
    void take_over(pv::Role& retired, pv::Role& role);

    bool reserve(pv::Datagram& packet, pv::u32 headroom) override;
    void release(pv::Burst packets) override;
    bool create(pv::Datagram& packet, pv::u32 length) override;
    bool duplicate(const pv::Datagram& packet, pv::Datagram& copy) override;
    void send(pv::Datagram& packet) override;

    Counters counters{};
    pv::Array<pv::u64> drops_by_input;
    pv::i64 held = 0; // negative if this thread released what another held

  private:
    bool lend(Packet* packet, int input, pv::Datagram& datagram);
    void settle(const pv::Datagram& datagram);
    void turn_away(pv::Datagram datagram);
    void count(const pv::Datagram& datagram) {
        ++(datagram.control ? counters.control : counters.data)[unsigned(datagram.verdict)];
    }

    RoleElement& _element;
    bool _writes;
    Departures* _outputs = nullptr;
    pv::Array<pv::Datagram>* _unfinished = nullptr; // during take_over()
    pv::Datagram _burst[pv::max_burst];
};

CLICK_ENDDECLS
