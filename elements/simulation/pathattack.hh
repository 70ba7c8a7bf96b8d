#pragma once
#include "elements/simulation/simulatedelement.hh"
CLICK_DECLS

/*
=c

PathAttack(ACTION [, PROBABILITY, SEED])

=s Path Validation

an attacker in a simulated network

=d

Picks packets with PROBABILITY (default 1), and marks their labels, so that PathTally can tell whether
they were caught. The others leave on output 0. Elements with the same SEED (default 0) and PROBABILITY
pick the same data packets. ACTION is one of:

=over 8

=item divert

Sends the packet to output 1, or frees it. That output may lead past a router, or nowhere.

=item detour

The same, but only for data, and it raises the hop index as the next router would have.

=item alter

Flips the last bit of the packet, and sends it on output 0.

=item replay

Sends the packet on output 0, and then a copy. Only the copy is marked.

=back

For packets that do not come from PathTraffic, use PathTamper.

=h tampered read-only

The packets that it has picked.

=e

  PathRouter(r1) -> attack :: PathAttack(detour, 0.01) -> PathRouter(r2) -> r3 :: PathRouter(r3) -> ...
  attack[1] -> r3;

=a PathTraffic, PathLink, PathTally, PathTamper
*/
class PathAttack : public SimulatedElement {
  public:
    const char* class_name() const override { return "PathAttack"; }
    const char* port_count() const override { return PORTS_1_1X2; }
    const char* processing() const override { return PUSH; }
    int configure(Vector<String>& conf, ErrorHandler* errh) override;
    void add_handlers() override;

  private:
    enum class Action { divert, detour, alter, replay };

    void take(int, Packet* packet) override;
    static void mark(Packet* packet, pv::u8 marks);
    void detour(Packet* packet);
    void alter(Packet* packet);
    void replay(Packet* packet);

    Action _action = Action::divert;
    sim::Lottery _lottery;
    pv::u64 _picked = 0;
};

CLICK_ENDDECLS
