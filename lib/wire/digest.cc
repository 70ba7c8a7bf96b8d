#include "lib/wire/digest.hh"
#include "lib/wire/ip_options.hh"

namespace pathval {

// fixed || options || prefix(0)
u8* Digests::start_trailer(const Datagram& packet) {
    const bool is_version_1 = prefix_of(packet).version() == 1; // it covers DF and the flow label
    u8* at = _trailers[_size];
    if (is_ipv4(packet)) {
        Ipv4& ip = overlay<Ipv4>(at) = overlay<Ipv4>(packet.data);
        ip.service = ip.ttl = 0;
        ip.checksum = 0;
        if (!is_version_1)
            ip.fragment = u16(ip.fragment & ~Ipv4::dont_fragment);
        at += sizeof ip;
    } else {
        Ipv6& ip = overlay<Ipv6>(at) = overlay<Ipv6>(packet.data);
        const u32 changing = is_version_1 ? Ipv6::class_mask : Ipv6::class_mask | Ipv6::flow_mask;
        ip.version_class_flow = ip.version_class_flow & ~changing;
        ip.hop_limit = 0;
        at += sizeof ip;
    }
    if (has_options(packet)) {
        const Address destination = destination_to_digest(packet); // last in either fixed header
        copy_bytes(at - destination.size, destination.bytes, destination.size);
        overlay<Digest>(at) = sha256(_options, copy_immutable_options(packet, _options));
        at += sizeof(Digest);
    }
    (overlay<Prefix>(at) = prefix_of(packet)).set_hop(0);
    return at + sizeof(Prefix);
}

void Digests::finish_trailer(const Datagram& packet, u8* end) {
    const u8* const trailer = _trailers[_size];
    const Span<u8> payload = payload_of(packet);
    *end = u8(end - trailer);
    _jobs[_size++] = {payload.data(), trailer, payload.size(), *end + 1U};
}

} // namespace pathval
