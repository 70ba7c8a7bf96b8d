#pragma once
#include "elements/common/schemeelement.hh"
#include "lib/deployment/error_translator.hh"
CLICK_DECLS

/*
=c

PathICMP(NODE [, I<keywords>])

=s Path Validation

turns ICMP errors about protected packets into ones that a host understands

=d

For a source whose packets cross plain IP routers. Such a router's ICMP error quotes the protected
packet, in which the host finds no connection of its own. So it ignores the error, and a narrow link
becomes a black hole.

PathICMP takes what comes from the network. It picks out each "too big", "time exceeded" and
"unreachable", of IPv4 or IPv6, that is about a packet which NODE protected. It takes the path
validation header out of the quote, lowers the MTU of a "too big" by that header's size, and sends the
error on output 1, for the host. All other packets leave unchanged on output 0.

It rejects an error as "malformed" if its checksum is wrong or it quotes less than 8 bytes after our
header, as "wrong address" if it is not addressed to the quoted packet's sender or comes from another
host's ADDRESS, and as "too big" if the MTU would be less than its IP version allows. Those leave on
output 2, or are freed.

Nothing authenticates an ICMP error. Whoever can reach this element can send the host one, with up to
64 bytes after the quoted IP headers.

=n

It has PathSource's VERBOSE and INFO keywords, and its handlers except for C<overhead> and C<account>. The errors
count as control messages.

=e

  from_network -> errors :: PathICMP(s) -> PathDestination(s) -> to_host;
  errors[1] -> to_host;

=a PathSource, PathPass
*/
class PathICMP : public SchemeElement {
  public:
    const char* class_name() const override { return "PathICMP"; }
    const char* port_count() const override { return "1/2-3"; }
    const char* processing() const override { return "a/ah"; }
    const char* role_name() const override { return own_role()->name; }

  protected:
    const pv::RoleType* own_role() const override { return &pv::translation::role; }
    bool check_ports(const pv::Topology&, pv::Text&) override { return true; }
    Worker::Settings worker_settings() const override;
};

CLICK_ENDDECLS
