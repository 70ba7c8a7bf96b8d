// The same traffic under the two schemes that the papers compare themselves with.

require(package "pathval");
define($COUNT 10000);

epic :: PathInfo(SCHEME epic, PATH s r1 r2 d);
icing :: PathInfo(SCHEME icing, PATH t q1 q2 e);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> both :: Tee;

both[0] -> s :: EPICSource(s) -> EPICVerify(r1) -> EPICVerify(r2) -> d :: EPICDestination(d) -> Discard;
both[1] -> t :: ICINGSource(t) -> ICINGVerify(q1) -> ICINGVerify(q2) -> e :: ICINGDestination(e) -> Discard;

DriverManager(pause,
  print "epic: delivered $(d.count) of $COUNT packets, adding $(s.overhead) bytes to each",
  print "icing: delivered $(e.count) of $COUNT packets, adding $(t.overhead) bytes to each",
  stop);
