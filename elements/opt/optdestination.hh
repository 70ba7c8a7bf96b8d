#pragma once
#include "elements/common/pathdestination.hh"
CLICK_DECLS

/*
=c

OPTDestination(NODE [, I<keywords>])

=s ip

validates and removes the OPT header

=d

A PathDestination that is fixed to OPT, with the same ports, keywords and handlers. It recomputes
the PVF over the whole path, and checks its OPV and DataHash. If output 2 is connected, it sends the
source a confirmation for every packet that it accepts.

=a PathDestination, PathInfo, OPTSource, OPTVerify
*/
class OPTDestination : public PathDestination {
  public:
    const char* class_name() const override { return "OPTDestination"; }
    const char* family() const override { return "opt"; }
};

CLICK_ENDDECLS
