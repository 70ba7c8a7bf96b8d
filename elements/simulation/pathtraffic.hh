#pragma once
#include <click/timer.hh>
#include "elements/simulation/simulatedelement.hh"
#include "lib/simulation/schedule.hh"
CLICK_DECLS

/*
=c

PathTraffic(FLOW, RATE, COUNT [, I<keywords>])

=s Path Validation

a flow of packets in a simulated network

=d

Sends COUNT payloads of zeros, RATE a second, and then asks the driver to stop. Put UDPIPEncap behind
it. Each packet's annotations get a label, with the number FLOW (from 1), its own number and the time.
PathLink, PathAttack and PathTally go by that label, and no scheme sees it.

These four elements are what C<pathval run> builds its networks from. They are meant for
C<click --simtime>, and work on one thread, at user level.

Keyword arguments are:

=over 8

=item LENGTHS

Payload lengths, of which each packet draws one. A colon adds a weight, as in "12:7 548:4 1472".
Default is 1000.

=item ARRIVALS

C<even> (the default), or C<poisson>. Either way the flow starts at a random moment of its first
1/RATE seconds.

=item SEED

Integer. Decides the lengths and times. Default is 0.

=back

=e

  PathTraffic(1, 1000, 5000) -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234) -> PathSource(s) -> ...

=a PathLink, PathAttack, PathTally
*/
class PathTraffic : public SimulatedElement {
  public:
    PathTraffic();

    const char* class_name() const override { return "PathTraffic"; }
    const char* port_count() const override { return PORTS_0_1; }
    const char* processing() const override { return PUSH; }
    int configure(Vector<String>& conf, ErrorHandler* errh) override;
    int initialize(ErrorHandler* errh) override;
    void run_timer(Timer*) override;

  private:
    void take(int, Packet* packet) override { packet->kill(); } // it has no input
    void wait_for_next();
    void send_next();

    sim::Schedule _schedule;
    pv::u32 _flow = 0;
    pv::u32 _count = 0;
    pv::u32 _sent = 0;
    pv::u64 _started_at = 0;
    Timer _timer;
};

CLICK_ENDDECLS
