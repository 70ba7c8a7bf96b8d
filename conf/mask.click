// MASK (Figure 4 of the paper). Each packet is verified by one router and marked by all. The
// destination counts them epoch by epoch, and acknowledges the counts to the source.
//
//     click conf/mask.click MAC=siphash LOSS=0.1 REPLAY=0.1

require(package "pathval");
define($MAC aes, $LOSS 0, $REPLAY 0, $COUNT 100000);

// r2 verifies twice as many packets as each of the others.
net :: PathInfo(MAC $MAC, PATH s r1 r2 r3 d, WEIGHT r2 2);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> s :: MASKSource(s)
  -> MASKMark(r1)
  -> PathTamper(drop, $LOSS) -> PathTamper(replay, $REPLAY)
  -> MASKMark(r2)
  -> MASKMark(r3)
  -> d :: MASKDestination(d)
  -> Discard;
d[1] -> Discard;
d[2] -> [1]s;

DriverManager(pause,
  print "mask: delivered $(d.count) of $COUNT packets; $(s.epochs) epochs acknowledged, $(s.violations) with violations",
  print "router, expected, seen, replayed, verdict, path:",
  printn s.report,
  stop);
