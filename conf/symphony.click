// Symphony (Figure 1 of the paper): each node sorts packets into groups, then validates a group at once.
// LOSS drops packets between the routers; each loss costs its whole group (Equation 8).
//
//     click conf/symphony.click GROUP=16 LOSS=0.01

require(package "pathval");
define($GROUP 8, $LOSS 0, $COUNT 100000);

net :: PathInfo(SCHEME symphony, GROUP $GROUP, PATH s r1 r2 d);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> SymphonySource(s)
  -> SymphonyAggregate(r1) -> SymphonyVerify(r1)
  -> link :: PathTamper(drop, $LOSS)
  -> r2 :: SymphonyAggregate(r2) -> SymphonyVerify(r2)
  -> SymphonyAggregate(d) -> d :: SymphonyDestination(d)
  -> Discard;

DriverManager(pause, write net.flush,
  print "symphony: delivered $(d.count) of $COUNT packets; $(link.drops) were lost, and $(r2.drops) more with their groups",
  stop);
