// SwiftParade over four routes that diverge and converge. Each packet picks its way at s and at m,
// and m and d verify packets of all routes in one batch.
//
//        .- a -.     .- c -.
//     s -       - m -       - d
//        '- b -'     '- e -'
//
//     click conf/swiftparade.click                              the sound proof
//     click conf/swiftparade.click SCHEME=swiftparade-paper     the published one, which can be forged

require(package "pathval");
define($SCHEME swiftparade, $GROUP 300, $COUNT 3000);

net :: PathInfo(SCHEME $SCHEME, GROUP $GROUP,
                PATH s a m c d, PATH s a m e d, PATH s b m c d, PATH s b m e d);

InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234)
  -> SwiftParadeSource(s)
  -> from_s :: PathForward(s, TO a b);

m :: SwiftParadeAggregate(m, FROM a b) -> from_m :: PathForward(m, TO c e);
d :: SwiftParadeDestination(d, FROM c e) -> Discard;

from_s[0] -> a :: SwiftParadeAggregate(a) -> [0]m;
from_s[1] -> b :: SwiftParadeAggregate(b) -> [1]m;
from_m[0] -> c :: SwiftParadeAggregate(c) -> [0]d;
from_m[1] -> e :: SwiftParadeAggregate(e) -> [1]d;

DriverManager(pause, write net.flush,
  print "$(net.scheme): delivered $(d.count) of $COUNT packets; by a $(a.count), b $(b.count), c $(c.count), e $(e.count)",
  stop);
