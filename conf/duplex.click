// Two hosts talk both ways through the same routers, and control messages travel back.
//
//     a <-> r1 <-> r2 <-> b
//
//     click conf/duplex.click SCHEME=opt

require(package "pathval");
define($SCHEME opt, $COUNT 1000);

net :: PathInfo(SCHEME $SCHEME, PATH a r1 r2 b, DUPLEX true);

// Input and output are the host's one link.
elementclass Host { $node, $address, $peer |
  InfiniteSource(LENGTH 500, LIMIT $COUNT, STOP true)
    -> UDPIPEncap($address, 1234, $peer, 1234)
    -> source :: PathSource($node)
    -> output;

  input -> destination :: PathDestination($node) -> Discard;
  destination[1] -> Discard;   // rejected
  destination[2] -> output;    // our control messages, for the other host
  destination[3] -> [1]source; // the other host's, for us
}

// Port 0 faces $left and port 1 faces $right.
elementclass Router { $node, $left, $right |
  check :: PathRouter($node, FROM $left $right) -> next :: PathForward($node, TO $left $right);
  input[0] -> [0]check;
  input[1] -> [1]check;
  next[0] -> [0]output;
  next[1] -> [1]output;
}

a :: Host(a, 10.0.0.1, 10.0.9.1);
r1 :: Router(r1, a, r2);
r2 :: Router(r2, r1, b);
b :: Host(b, 10.0.9.1, 10.0.0.1);

a -> [0]r1[1] -> [0]r2[1] -> b;
b -> [1]r2[0] -> [1]r1[0] -> a;

DriverManager(pause, pause, write net.flush,
  print "a to b: delivered $(b/destination.count) of $COUNT, control messages back: $(a/source.control_count)",
  print "b to a: delivered $(a/destination.count) of $COUNT, control messages back: $(b/source.control_count)",
  stop);
