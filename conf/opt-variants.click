// OPT's variants differ in who notices a skipped router. Here half the packets bypass r2, with the
// hop index raised to hide that.
//
//     click conf/opt-variants.click SCHEME=opt-origin FIELD=2    # nobody
//     click conf/opt-variants.click SCHEME=opt-pathtrace         # the destination
//     click conf/opt-variants.click SCHEME=opt-extended          # the next router

require(package "pathval");
define($SCHEME opt-pathtrace, $FIELD 16, $COUNT 1000);

net :: PathInfo(SCHEME $SCHEME, FIELD $FIELD, PATH s r1 r2 r3 d);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> s :: OPTSource(s)
  -> OPTVerify(r1)
  -> half :: RoundRobinSwitch
  -> OPTVerify(r2)
  -> r3 :: OPTVerify(r3)
  -> d :: OPTDestination(d)
  -> Discard;

half[1] -> StoreData(23, \<43>) -> r3;

DriverManager(pause,
  print "$(net.scheme), $(s.overhead) bytes: delivered $(d.count) of $COUNT; r3 dropped $(r3.drops), d dropped $(d.drops)",
  stop);
