#pragma once
#include "elements/common/roleelement.hh"
#include "lib/core/tamperer.hh"
CLICK_DECLS

/*
=c

PathTamper(ACTION [, PROBABILITY, I<keywords>])

=s Path Validation

a misbehaving link, for experiments with path validation

=d

Does ACTION to each packet with PROBABILITY (default 1), whatever its scheme and header size, and
passes the others. It needs no keys. ACTION is one of:

=over 8

=item payload

Flips a bit of the payload.

=item proof

Flips a bit of the proof that the rest of the path checks.

=item replay

Sends the packet twice.

=item delay

Holds the packet for TIMEOUT, so that others overtake it.

=item drop

Drops the packet, or sends it to output 1 if that is connected.

=item none

Nothing.

=back

Keyword arguments are:

=over 8

=item LIMIT

Integer. Tampers with no more than this many packets.

=item SEED

Integer. Picks the same packets on every run.

=item TIMEOUT

The delay. Default is 10ms.

=item CAPACITY

Integer. The most packets delayed at once; one more lets the oldest go early. Default is 65536.

=back

=h tampered read-only

Packets tampered with.

=h action write-only

Sets ACTION.

=h probability write-only

Sets PROBABILITY.

=n

It also has PathSource's handlers, except for C<overhead> and C<account>. Its C<count> includes the copies it makes.

=e

  ... -> PathRouter(r1) -> PathTamper(payload, 0.1) -> PathRouter(r2) -> ...

=a PathInfo, PathRouter
*/
class PathTamper : public RoleElement {
  public:
    const char* class_name() const override { return "PathTamper"; }
    const char* port_count() const override { return "1/1-2"; }
    const char* processing() const override { return "a/ah"; }
    void add_handlers() override;

  private:
    int configure_role(Vector<String>& conf, ErrorHandler* errh) override;

    static String read_tampered(Element* element, void*);
    static int write_action(const String& text, Element* element, void*, ErrorHandler* errh);
    static int write_probability(const String& text, Element* element, void*, ErrorHandler* errh);

    pv::Tamperer* _tamperer = nullptr; // the same as _role
};

CLICK_ENDDECLS
