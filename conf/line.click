// Traffic over a source, three routers and a destination, under any scheme.
//
//     click conf/line.click SCHEME=opt

require(package "pathval");
define($SCHEME opt, $COUNT 2000, $LENGTH 1000);

net :: PathInfo(SCHEME $SCHEME, PATH s r1 r2 r3 d);

InfiniteSource(LENGTH $LENGTH, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> s :: PathSource(s)
  -> r1 :: PathRouter(r1)
  -> r2 :: PathRouter(r2)
  -> r3 :: PathRouter(r3)
  -> d :: PathDestination(d)
  -> out :: Counter
  -> Discard;

DriverManager(pause, write net.flush,
  print "$(net.scheme): delivered $(out.count) of $COUNT packets, adding $(s.overhead) bytes to each",
  stop);
