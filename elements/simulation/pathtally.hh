#pragma once
#include "elements/simulation/simulatedelement.hh"
#include "lib/simulation/tally.hh"
CLICK_DECLS

/*
=c

PathTally

=s Path Validation

counts what became of the packets in a simulated network

=d

Input 0 takes the packets that were delivered, input 1 those that were rejected, and input 2 those
that were lost. It counts them by the labels that PathTraffic gave them, and frees them. It does not
count control messages.

=h results read-only

A line of JSON for each flow, with the members below. Times are in nanoseconds, and 0 for what has
not happened.

=over 8

=item flow, sent

Its number, and how many of its packets have come here, apart from an attacker's copies.

=item delivered, lost, overflowed, honest_rejected

The packets on input 0; on input 2; those of the latter that met a full queue; and those on input 1
that were not attacked.

=item attacked, caught, missed, first_attack, first_catch

The packets that PathAttack marked; those of them that were rejected, and delivered; and the times
at which the first of those two kinds was marked, and the first rejected.

=item intact, intact_bytes, first_delivery, last_delivery, latencies

Of the delivered packets that are neither altered nor copies: how many there were, their bytes, and
when the first and last came. C<latencies> has pairs of a time and a count. Times that agree in their
first ten bits share a pair, which has their mean.

=item headers, header_bytes

The packets that reached a PathLink, and the sum of their path validation headers there.

=back

=e

  tally :: PathTally;
  d :: PathDestination(d) -> tally;
  d[1] -> [1]tally;

=a PathTraffic, PathLink, PathAttack
*/
class PathTally : public SimulatedElement {
  public:
    const char* class_name() const override { return "PathTally"; }
    const char* port_count() const override { return "1-3/0"; }
    const char* processing() const override { return PUSH; }
    void add_handlers() override;

  private:
    void take(int input, Packet* packet) override;

    sim::Tally _tally;
};

CLICK_ENDDECLS
