#pragma once
#include "elements/common/schemeelement.hh"
#include "lib/deployment/prober.hh"
CLICK_DECLS

/*
=c

PathProbe(NODE [, I<keywords>])

=s Path Validation

probes a host's paths, and keeps its traffic off those that are down

=d

Goes behind NODE's PathDestination, and its output 1 leads to input 0 of NODE's PathSource. Both
hosts of a path need one, and an ADDRESS.

Where NODE has several paths to a host, it sends a probe along each one in every INTERVAL. That is an
ICMP echo request, which is protected and verified as any packet is. The other host's PathProbe
answers along the same path. Probes and answers end here, and all other packets leave on output 0.

A path is down after 5 intervals without an answer, and up again after 3 in a row with one. NODE's
sources use the paths that are up, and the backups only while no other path is. If none is up, they
use those that are not backups.

It refuses schemes whose routers choose among the paths.

Keyword arguments are:

=over 8

=item BACKUP

The nodes of one of NODE's paths, which is kept in reserve. It may be repeated.

=item INTERVAL

Default is 100ms.

=item VERBOSE, INFO

As in PathSource.

=back

=h paths read-only

A line for each probed path, with tabs between its parts: C<up> or C<down>, C<in use> or C<resting>,
and the path's nodes.

=n

It also has PathSource's handlers, except for C<overhead> and C<account>. The probes and answers that come in count
as control messages.

=e

  PathInfo(PATH a fw b, PATH a fw2 b, DUPLEX true, ADDRESS a 10.0.1.0/24, ADDRESS b 10.0.2.0/24);
  ... -> source :: PathSource(a, SPREAD flow) -> PathForward(a, TO fw fw2) ...
  ... PathDestination(a, FROM fw fw2) -> probe :: PathProbe(a, BACKUP a fw2 b) -> ...
  probe[1] -> source;

=a PathSource, PathDestination, PathInspect
*/
class PathProbe : public SchemeElement {
  public:
    const char* class_name() const override { return "PathProbe"; }
    const char* port_count() const override { return "1/2"; }
    const char* processing() const override { return "a/ah"; }
    const char* role_name() const override { return own_role()->name; }
    void cleanup(CleanupStage stage) override;

  protected:
    const pv::RoleType* own_role() const override { return &pv::probing::role; }
    void take_repeated_arguments(Vector<String>& conf) override;
    bool check_ports(const pv::Topology& topology, pv::Text& why) override;
    Worker::Settings worker_settings() const override;

  private:
    Vector<String> _backups;
};

CLICK_ENDDECLS
