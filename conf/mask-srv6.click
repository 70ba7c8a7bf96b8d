// MASK over SRv6 (section VII-A of the paper). The packets' segment routing header (RFC 8754) is the
// path, so MASK lists none of its own, and its marks survive what each segment's end changes.

require(package "pathval");
define($COUNT 100000);

net :: PathInfo(PATH s r1 r2 d,
                ADDRESS r1 2001:db8:1::/48, ADDRESS r2 2001:db8:2::/48, ADDRESS d 2001:db8:9::/48);

// Click has no SRv6 element. This does an endpoint's work on these packets: it lowers Segments Left
// and makes the next segment the destination address.
elementclass SegmentEnd { $segments_left, $next_segment |
  input -> StoreData(43, $segments_left) -> StoreData(24, $next_segment) -> output;
}

InfiniteSource(LIMIT $COUNT, BURST 32, STOP true, DATA \<
    60000000 0044 2b 40                  // IPv6, with a routing header next
    20010db8 00000000 00000000 00000001  //   from s
    20010db8 00010000 00000000 00000001  //   to the first segment
    11 06 04 02 02 00 0000               // segment routing: 3 segments, 2 left
    20010db8 00090000 00000000 00000001  //   d
    20010db8 00020000 00000000 00000001  //   r2
    20010db8 00010000 00000000 00000001  //   r1
    04d2 04d2 000c bbe4 70696e67         // UDP
  >)
  -> s :: MASKSource(s)
  -> sent :: Counter
  -> MASKMark(r1) -> SegmentEnd(\<01>, \<20010db8 00020000 00000000 00000001>)
  -> MASKMark(r2) -> SegmentEnd(\<00>, \<20010db8 00090000 00000000 00000001>)
  -> d :: MASKDestination(d)
  -> delivered :: Counter
  -> Discard;

DriverManager(pause,
  print "mask: delivered $(d.count) of $COUNT packets; $(sent.byte_count) bytes with marks, $(delivered.byte_count) without",
  stop);
