// The base of every element that runs a role: ports, bursts, threads, counters and holding.
#pragma once
#include <click/timer.hh>
#include "elements/common/inbox.hh"
#include "elements/common/kerneltask.hh"
#include "elements/common/listelement.hh"
#include "elements/common/outbox.hh"
#include "elements/common/worker.hh"
#include "lib/node/flush.hh"
CLICK_DECLS

class RoleElement : public ListElement, public pv::Flushable {
  public:
    RoleElement() : _log(*this, _neighbours), _tick_timer(this), _upkeep_timer(this) {}

    const char* flow_code() const override;
    void* cast(const char* name) override;
    int configure(Vector<String>& conf, ErrorHandler* errh) final;
    void add_handlers() override;
    int initialize(ErrorHandler* errh) override;
    void take_state(Element* old, ErrorHandler* errh) override;
    void cleanup(CleanupStage stage) override;

    void push(int input, Packet* packet) override;
    Packet* pull(int output) override;
#if HAVE_BATCH
    void push_batch(int input, PacketBatch* batch) override;
    PacketBatch* pull_batch(int output, unsigned most) override;
    bool get_spawning_threads(Bitvector& threads, bool is_output, int port) override;
#endif
    void run_timer(Timer* timer) override;

    pv::u64 held() final;
    void flush() final;
    bool empty_inbox() final;
    bool flush_is_lossy() final;

  protected:
    /// Reads the arguments, and sets _role. Returns what configure() does.
    virtual int configure_role(Vector<String>& conf, ErrorHandler* errh) = 0;
    /// A subclass changes what differs for it.
    virtual Worker::Settings worker_settings() const;
    /// Gives the node's other elements the session keys that the role has learnt.
    virtual void share_keys() {}

    pv::u64 now() const {
        return clock_ms() + _clock_offset;
    }

    /// What all threads know of one input. The caller holds the pause.
    Worker::Input summary_of(pv::u32 input) const;

    pv::Own<pv::Role> _role;
    pv::Array<pv::Own<Worker>> _workers;
    pv::Pause _pause; // while this is held, no thread is in the role
    Neighbours _neighbours;
    RejectionLog _log;
    pv::u64 _clock_offset = 0;
    pv::u32 _timeout_us = 0;
    bool _sends_later = false; // as in RoleType
    bool _is_slow = false;     // whether the role does public-key work

  private:
    /// Whether other threads may be in the role meanwhile.
    enum class Access { shared, alone };

    template <class Step>
    void drive(Access access, const Step& step);
    Worker& enter(Access access);
    void leave(Worker& worker, Access access);
    void depart(Worker& worker, Access access);
    void depart_in_full(Worker& worker, Access access);
    void send(int port, const Departures& packets);

    void refill_outbox();
    pv::u32 work_on_next_input();

    /// In the kernel, a slow role does not run for whoever pushes or pulls, who may hold locks and
    /// have little stack left. The element's task runs it, for a few packets at a time: a turn.
    bool takes_turns() const {
        return pv::in_kernel && _is_slow;
    }
    void wait_for_turn(int input, Packet* packet);
    void take_turn();
    void catch_up();
    pv::u32 work_on_inbox();
    void inherit_inbox(RoleElement& old);
    void discard_inbox();

    void start_ticking();
    void tick();
    void upkeep();
    void remind();
    void finish_retired(Worker& worker);
    pv::u16 successor_of(pv::u32 old_input, const RoleElement& old) const;
    bool inherit_retired_inputs(const RoleElement& old);
    void inherit_counters(RoleElement& old);
    void discard_held();

    pv::u64 all_held() {
        return held() + _inbox.size();
    }
    Counters counters();
    void reset();
    static String read_counter(Element* element, void* index);

    bool _is_pulled = false; // output 0 is, and so are the inputs for data
    Outbox _outbox;
    pv::Atomic<pv::u32> _next_pulled_input;

    Inbox _inbox;
    KernelTask _task;
    pv::Atomic<bool> _puller_waits;
    bool _has_had_turn = false;

    pv::Own<pv::Role> _retired;         // from before a hot swap, while it holds packets
    pv::Array<pv::u16> _retired_inputs; // for each input that it had, ours or no_input
    Timer _tick_timer;
    Timer _upkeep_timer;
    pv::Atomic<bool> _ticking;
};

CLICK_ENDDECLS
