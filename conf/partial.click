// Partial deployment: validating nodes among plain IP routers, with no tunnels. It needs Click or
// FastClick. topologies/partial.toml is such a network for a lab, or for real machines.
//
//     s - plain router - r - plain router - (1,400 bytes) - d
//
//     click partial.click ERRORS=errors.pcap

require(package "pathval");
define($SCHEME opt, $ERRORS /dev/null);

net :: PathInfo(SCHEME $SCHEME, PATH s r d, ADDRESS s 10.0.0.0/24, ADDRESS d 10.0.9.0/24);

// It knows nothing of path validation. Output 0 leads towards d, and output 1 towards s.
elementclass PlainRouter { $address, $mtu |
  input -> CheckIPHeader -> route :: StaticIPLookup(10.0.9.0/24 0, 10.0.0.0/24 1);
  route[0] -> ttl :: DecIPTTL -> fits :: CheckLength($mtu) -> [0]output;
  route[1] -> [1]output;
  ttl[1] -> ICMPError($address, timeexceeded) -> [1]output;
  fits[1] -> ICMPError($address, unreachable, needfrag, PMTU $mtu) -> [1]output;
}
first :: PlainRouter(192.0.2.1, 1500);
second :: PlainRouter(198.51.100.1, 1400);

// s has its packets answered with an error, where a router would otherwise fragment them. It turns
// each error into one about the packet that its host sent.
s :: PathSource(s, DF true) -> first;
first[1] -> errors :: PathICMP(s) -> Discard;
errors[1] -> told :: Counter -> ToDump($ERRORS, ENCAP IP);

// r lets the errors pass, which have no proof, and routes by address as the others do.
pass :: PathPass(errors) -> PathRouter(r) -> route :: StaticIPLookup(10.0.9.0/24 0, 10.0.0.0/24 1);
pass[1] -> route;
first[0] -> CheckIPHeader -> pass;
second[1] -> CheckIPHeader -> pass;
route[0] -> second;
route[1] -> first;

second[0] -> PathDestination(d) -> delivered :: Counter -> Discard;

// Ten packets that fit, one that does not, and one whose TTL runs out.
send :: UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234) -> s;
InfiniteSource(LENGTH 1000, LIMIT 10, STOP true) -> send;
InfiniteSource(LENGTH 1300, LIMIT 1, STOP true) -> send;
late :: InfiniteSource(LENGTH 100, LIMIT 1, STOP true, ACTIVE false)
  -> UDPIPEncap(10.0.0.1, 1234, 10.0.9.1, 1234) -> StoreData(8, \<02>) -> SetIPChecksum -> s;

DriverManager(pause 2, write late.active true, pause, write net.flush,
  print "delivered $(delivered.count) packets, and told the host of $(told.count) that were not", stop);
