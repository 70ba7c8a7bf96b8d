#pragma once
#include "elements/opt/drkeyelement.hh"
CLICK_DECLS

/*
=c

DRKeyRouter(NODE [, I<keywords>])

=s Path Validation

reveals a router's OPT session keys to the session's hosts

=d

Stands behind NODE's OPTVerify. To each set-up request that is fresh, signed by a certified source and
names NODE as its next hop on one of NODE's paths, it adds NODE's key of that session, encrypted and
signed. It remembers no session. If the request would outgrow MTU, the key follows in a packet of its own.

Requests that fail leave on output 1, or are freed. All other packets pass unchanged.

Keyword arguments are:

=over 8

=item MAX_AGE, SKEW

How far a message's time may lie in the past and in the future. Defaults are 2s and 1s.

=item RATE

Integer. The most messages a second that it does public-key work for. Others are rejected as "too
many requests". Default is 100.

=item MTU

Integer. The longest packet that it makes, at least 1280. Default is 1500.

=back

=n

It has PathSource's handlers, except for C<overhead> and C<account>.

=a DRKeySource, DRKeyDestination, OPTSource, PathInfo
*/
class DRKeyRouter : public DRKeyElement {
  public:
    const char* class_name() const override { return "DRKeyRouter"; }
    const char* port_count() const override { return "1/1-2"; }
    const char* processing() const override { return "a/ah"; }
    const char* role_name() const override { return "drkey-router"; }
};

CLICK_ENDDECLS
