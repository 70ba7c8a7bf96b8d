// Symphony with packet reaggregation (section VI-K of the paper). LOSS drops packets between the
// routers, and r2 becomes the new source of what is left of each group.
//
//     click conf/symphony-pr.click GROUP=16 LOSS=0.3

require(package "pathval");
define($GROUP 8, $LOSS 0.1, $COUNT 100000);

net :: PathInfo(SCHEME symphony-pr, GROUP $GROUP, PATH s r1 r2 d);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> SymphonySource(s)
  -> SymphonyAggregate(r1) -> SymphonyVerify(r1)
  -> link :: PathTamper(drop, $LOSS)
  -> SymphonyAggregate(r2) -> r2 :: SymphonyVerify(r2)
  -> SymphonyAggregate(d) -> d :: SymphonyDestination(d)
  -> Discard;

DriverManager(pause, write net.flush,
  print "symphony-pr: delivered $(d.count) of $COUNT packets; $(link.drops) were lost, and r2 reaggregated $(r2.reaggregated) groups",
  stop);
