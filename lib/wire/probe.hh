// The packets with which hosts find out whether a path works: "Probes" in docs/wire-format.md.
#pragma once
#include "lib/wire/icmp.hh"

namespace pathval {

/// Names a path and its reverse.
using PathId = u64;

/// All that follows the IP header. It is an ICMP echo request, or the reply, so that a firewall
/// which allows pings allows it. A source protects it as it does any packet.
struct Probe {
    static constexpr char signature_text[] = "pathval probe 1";

    Icmp icmp;
    char signature[sizeof signature_text];
    Be64 way;    // the path that this packet must take
    Be64 probed; // the path that the request took
    Be64 token;  // the asker's, which the reply repeats
};

/// Null unless this parsed packet, which has no header of ours, is a probe. Every node must go by
/// this alone: PathInspect may let a probe pass, because PathProbe delivers none.
inline const Probe* probe_in(const Datagram& packet) {
    if (packet.length != fixed_header_size(packet) + sizeof(Probe))
        return nullptr;
    if (protocol_of(packet) != icmp_protocol_for(packet) || has_options(packet))
        return nullptr;
    const IcmpKind kind = icmp_kind_of(packet);
    if (kind != IcmpKind::echo_request && kind != IcmpKind::echo_reply)
        return nullptr;
    const Probe& probe = overlay<Probe>(packet.header());
    if (!same_bytes(probe.signature, Probe::signature_text, sizeof probe.signature))
        return nullptr;
    return &probe;
}

} // namespace pathval
