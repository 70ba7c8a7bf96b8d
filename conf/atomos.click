// Atomos in the pipeline of the paper's section VI: strip the Ethernet header, check the IP header,
// verify and update the proof, look up the route.
//
//     click conf/atomos.click                                   the sound proof
//     click conf/atomos.click SCHEME=atomos-paper BITS=3072     the published one, which can be forged

require(package "pathval");
define($SCHEME atomos, $BITS 1024, $COUNT 1000);

net :: PathInfo(SCHEME $SCHEME, BITS $BITS, PATH s r1 r2 d);

elementclass Transmit {
  input -> EtherEncap(0x0800, 02:00:00:00:00:01, 02:00:00:00:00:02) -> output;
}

elementclass AtomosRouter { $node |
  input -> Strip(14) -> CheckIPHeader
    -> AtomosVerify($node)
    -> rt :: StaticIPLookup(10.0.9.0/24 0)
    -> DecIPTTL -> Transmit -> output;
}

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> s :: AtomosSource(s) -> Transmit
  -> AtomosRouter(r1)
  -> AtomosRouter(r2)
  -> Strip(14) -> CheckIPHeader -> d :: AtomosDestination(d)
  -> Discard;

DriverManager(pause,
  print "$(net.scheme): delivered $(d.count) of $COUNT packets, adding $(s.overhead) bytes to each",
  stop);
