#pragma once
#include "elements/common/roleelement.hh"
CLICK_DECLS

/*
=c

PathPass(TRAFFIC, ...)

=s Path Validation

lets named traffic go round a path validation router, unprotected

=d

Goes in front of a PathRouter, which would reject every unprotected packet. An unprotected IPv4 or
IPv6 packet that any TRAFFIC names leaves on output 1, and all other packets on output 0. A packet of
path validation's own protocols never leaves on output 1, whatever it carries. Each TRAFFIC is one of:

=over 8

=item errors

ICMP errors, which a source's PathICMP needs.

=item icmp

All ICMP, and so IPv6's neighbour discovery too.

=item tcp, udp, sctp, or a number below 253

That IP protocol.

=item udp to PORT, udp from PORT

Packets with that destination or source port; the same for tcp and sctp. A fragment has no port.

=item all

Every unprotected packet.

=back

Anyone can send such packets, and nothing is proved about them.

=n

It has PathSource's handlers, except for C<overhead> and C<account>. Its C<count> is of both outputs.

=e

  ... -> pass :: PathPass(errors, udp to 123, udp from 123) -> PathRouter(r) -> route;
  pass[1] -> route;

=a PathRouter, PathICMP
*/
class PathPass : public RoleElement {
  public:
    const char* class_name() const override { return "PathPass"; }
    const char* port_count() const override { return "1/2"; }
    const char* processing() const override { return "a/ah"; }

  private:
    int configure_role(Vector<String>& conf, ErrorHandler* errh) override;
    Worker::Settings worker_settings() const override;
};

CLICK_ENDDECLS
