// Sends a capture's IP packets over a source, three routers and a destination, and writes those that
// are delivered as a raw-IP capture. IN is a classic pcap file.
//
//     click conf/replay.click IN=traffic.pcap OUT=delivered.pcap SCHEME=opt
//
// Real captures have VLAN tags, zero checksums and low TTLs, and may be taken half-way along a
// source route, so nothing here checks or changes those.
//
// FromDump finds IP behind few link headers, and not behind two VLAN tags, MPLS or PPPoE; ToDump
// writes a time of 0 as the present. 'pathval replay' has neither limit.

require(package "pathval");
define($SCHEME opt, $IN traffic.pcap, $OUT delivered.pcap);

net :: PathInfo(SCHEME $SCHEME, PATH s r1 r2 r3 d, CHECK_ADDRESSES false);

capture :: FromDump("$IN", FORCE_IP true, STOP true)
  -> StripToNetworkHeader
  -> read :: Counter
  -> s :: PathSource(s)
  -> r1 :: PathRouter(r1)
  -> r2 :: PathRouter(r2)
  -> r3 :: PathRouter(r3)
  -> d :: PathDestination(d)
  -> ToDump("$OUT", ENCAP IP, SNAPLEN 0);
capture[1] -> left_out :: Counter -> Discard;

DriverManager(pause, write net.flush,
  print "$(net.scheme): delivered $(d.count) of $(read.count) IP packets",
  print "left out $(left_out.count) frames in which the engine found no IP packet",
  printn s.drop_details,
  stop);
