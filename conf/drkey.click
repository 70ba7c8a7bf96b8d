// DRKey (section 4 of the OPT paper): the hosts start with long-term keys only. The first packet makes
// the source set up a session, and the data follows under its keys, by ordinary IP routing.
//
//     10.0.0.1  s <-> r1 <-> r2 <-> d  10.0.9.1
//
//     click conf/drkey.click SCHEME=opt-extended

require(package "pathval");
define($SCHEME opt, $COUNT 1000);

net :: PathInfo(SCHEME $SCHEME, PATH s r1 r2 d);

// Port 0 faces the source and port 1 faces the destination.
elementclass OPTRouter { $node, $left, $right |
  verify :: OPTVerify($node, FROM $left $right)
    -> DRKeyRouter($node)
    -> CheckIPHeader
    -> route :: StaticIPLookup(10.0.0.0/24 0, 10.0.9.0/24 1);
  input[0] -> [0]verify;
  input[1] -> [1]verify;
  route[0] -> DecIPTTL -> [0]output;
  route[1] -> DecIPTTL -> [1]output;
}

r1 :: OPTRouter(r1, s, r2);
r2 :: OPTRouter(r2, r1, d);

RatedSource(LENGTH 1000, RATE 2000, LIMIT $COUNT, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> s_keys :: DRKeySource(s)
  -> s :: OPTSource(s)
  -> [0]r1[1] -> [0]r2[1]
  -> d_keys :: DRKeyDestination(d)
  -> d :: OPTDestination(d)
  -> Discard;

s_keys[1] -> Discard;
d_keys[1] -> Discard;
s_keys[2] -> there :: Counter -> [0]r1;
d_keys[2] -> back :: Counter -> [1]r2[0] -> [1]r1[0] -> [1]s_keys;

DriverManager(pause, write net.flush,
  print "$(net.scheme): delivered $(d.count) of $COUNT packets; set-up took $(there.count) there and $(back.count) back",
  stop);
