// OPT (section 5.3 of the paper) inside IP routers, with Ethernet links between them. The
// destination confirms each packet to the source (Equation 4), by ordinary IP routing.
//
//     10.0.0.1  s <-> r1 <-> r2 <-> d  10.0.9.1

require(package "pathval");
define($COUNT 100000);

net :: PathInfo(PATH s r1 r2 d);

elementclass Transmit {
  input -> EtherEncap(0x0800, 02:00:00:00:00:01, 02:00:00:00:00:02) -> output;
}
elementclass Receive {
  input -> Strip(14) -> CheckIPHeader -> output;
}

// Port 0 faces the source and port 1 faces the destination.
elementclass OPTRouter { $node, $left, $right |
  verify :: OPTVerify($node, FROM $left $right)
    -> route :: StaticIPLookup(10.0.0.0/24 0, 10.0.9.0/24 1);
  input[0] -> Receive -> [0]verify;
  input[1] -> Receive -> [1]verify;
  route[0] -> DecIPTTL -> Transmit -> [0]output;
  route[1] -> DecIPTTL -> Transmit -> [1]output;
}

s :: OPTSource(s);
r1 :: OPTRouter(r1, s, r2);
r2 :: OPTRouter(r2, r1, d);
d :: OPTDestination(d);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> s -> Transmit -> [0]r1[1] -> [0]r2[1] -> Receive -> d -> Discard;
d[1] -> Discard;
d[2] -> Transmit -> [1]r2[0] -> [1]r1[0] -> Receive -> [1]s;

DriverManager(pause,
  print "opt: delivered $(d.count) of $COUNT packets, and confirmed $(s.control_count) to the source",
  stop);
