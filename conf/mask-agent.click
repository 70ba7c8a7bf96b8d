// Agent-based MASK (section IV-D of the paper). Two hosts share keys only with their subnet's agent,
// which marks for them, so the routers keep one entry for both.
//
//     h1 --> agent -> r1 -> r2 -> d
//     h2 ----^
//
//     click conf/mask-agent.click SCHEME=mask-selected

require(package "pathval");
define($SCHEME mask, $COUNT 50000);

net :: PathInfo(SCHEME $SCHEME, PATH h1 agent r1 r2 d, PATH h2 agent r1 r2 d);

elementclass Host { $node, $address |
  InfiniteSource(LENGTH 1000, LIMIT $COUNT, BURST 32, STOP true)
    -> UDPIPEncap($address, 1234, 10.0.9.1, 1234)
    -> MASKSource($node)
    -> output;
}

agent :: MASKAgent(agent, FROM h1 h2)
  -> MASKMark(r1)
  -> MASKMark(r2)
  -> d :: MASKDestination(d)
  -> Discard;
Host(h1, 10.0.0.1) -> [0]agent;
Host(h2, 10.0.0.2) -> [1]agent;

DriverManager(pause 2,
  print "$(net.scheme): delivered $(d.count) packets, $COUNT from each host; $(d.violations) violations",
  stop);
