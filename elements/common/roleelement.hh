// The base of every element that handles packets: ports, bursts, threads, counters and holding.
#pragma once
#include <click/timer.hh>
#include "elements/common/worker.hh"
CLICK_DECLS

class RoleElement : public ListElement {
  public:
    RoleElement() : _timer(this), _upkeep_timer(this) {}

    const char* processing() const override { return PUSH; }
    void* cast(const char* name) override;

    void add_handlers() override;
    int initialize(ErrorHandler* errh) override;
    void take_state(Element* old, ErrorHandler* errh) override;
    void cleanup(CleanupStage stage) override;

    void push(int input, Packet* packet) override;
#if HAVE_BATCH
    void push_batch(int input, PacketBatch* batch) override;
    bool get_spawning_threads(Bitvector& threads, bool is_output, int port) override;
#endif
    void run_timer(Timer* timer) override;

    pv::u64 held();
    void flush();
    bool flush_is_lossy();

    /// Whether the role needs every packet writable.
    virtual bool writes_packets() const {
        return false;
    }
    virtual int reject_output() const {
        return 1;
    }
    /// How many values Datagram::input can have.
    virtual int neighbours() const {
        return ninputs();
    }
    /// Whether a rejected data packet leaves on output 0 all the same. It may change the packet.
    virtual bool forgive(pv::Datagram&) const {
        return false;
    }
    /// Whether a rejected packet needs neither forgive() nor a line of its own in the log.
    virtual bool rejects_plainly() const {
        return !_verbose;
    }
    void log_rejection(pv::Verdict reason) {
        if (_verbose || !_logged.load())
            log(reason);
    }

  protected:
    using Pause = pv::Pause;

    pv::u64 now() const {
        return pv::wall_clock_ms() + _clock_offset;
    }
    Counters counters();
    /// Gives the node's other elements the session keys that the role has learnt.
    virtual void share_keys() {}
    virtual String report(pv::Chars name);

    pv::Own<pv::Role> _role;
    pv::Array<pv::Own<Worker>> _workers;
    Pause _pause; // while this is held, no thread is in the role
    pv::u64 _clock_offset = 0;
    pv::u32 _timeout_us = 0;
    bool _verbose = false;
    pv::Atomic<bool> _logged;

  private:
    template <class Step>
    void drive(bool alone, const Step& step);
    void depart(Worker& worker, bool alone);
    void depart_in_full(Worker& worker, bool alone);
    void finish_retired(Worker& worker);
    void start_ticking();
    void upkeep();
    void log(pv::Verdict reason);
    void reset();

    static String read_counter(Element* element, void* which);
    static String read_report(Element* element, void* index);

    pv::Own<pv::Role> _retired; // from before a hot swap, while it holds packets
    pv::Chars _reports;
    Timer _timer, _upkeep_timer;
    pv::Atomic<bool> _ticking;
};

CLICK_ENDDECLS
