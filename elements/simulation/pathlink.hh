#pragma once
#include <click/timer.hh>
#include "elements/simulation/simulatedelement.hh"
#include "lib/node/flush.hh"
#include "lib/simulation/transmitter.hh"
CLICK_DECLS

/*
=c

PathLink([I<keywords>])

=s Path Validation

one direction of a link in a simulated network

=d

A packet waits in a queue, is sent at BANDWIDTH, and leaves on output 0 after DELAY. One that finds
the queue full, or is lost on the way, leaves on output 1 or is freed. Its length is that of the IP
packet, with no link header. PathInfo's C<flush> handler makes all packets arrive at once.

Keyword arguments are:

=over 8

=item DELAY

A time, to the microsecond. Default is 0.

=item BANDWIDTH

Integer, in bits a second. The default, 0, is without limit.

=item QUEUE

Integer. How many packets can wait behind the one being sent. Default is 1000.

=item LOSS

The probability that a packet is lost. Default is 0.

=item REORDER

The probability that a packet takes 5 ms longer, so that others overtake it. Default is 0.

=item SEED

Integer. With a packet's label, it decides whether that is lost or late. Default is 0.

=back

=e

  PathRouter(r1) -> PathLink(DELAY 5ms, BANDWIDTH 1000000000, LOSS 0.001, SEED 7) -> PathRouter(r2)

=a PathTraffic, PathAttack, PathTally
*/
class PathLink : public SimulatedElement, public pv::Flushable {
  public:
    PathLink() : _timer(this) {}

    const char* class_name() const override { return "PathLink"; }
    const char* port_count() const override { return PORTS_1_1X2; }
    const char* processing() const override { return PUSH; }
    void* cast(const char* name) override;
    int configure(Vector<String>& conf, ErrorHandler* errh) override;
    int initialize(ErrorHandler* errh) override;
    void cleanup(CleanupStage) override;
    void run_timer(Timer*) override;

    pv::u64 held() override { return _punctual.count + _late.count; }
    void flush() override { deliver_until(~pv::u64(0)); }
    bool flush_is_lossy() override { return false; }

  private:
    void take(int, Packet* packet) override;
    static void note_header(const Packet* packet, sim::Label& label);
    Departures& list_of_next();
    void deliver_until(pv::u64 time);
    void wait_for_next();

    sim::Transmitter _transmitter;
    sim::Lottery _loss;
    sim::Lottery _lateness;
    pv::u64 _delay = 0; // in nanoseconds
    /// The packets on their way. Each list is in order of arrival.
    Departures _punctual{};
    Departures _late{};
    Timer _timer;
};

CLICK_ENDDECLS
