// The yardstick for payload hashing: OpenSSL's SHA-256 of the payload alone.
#include "bench/fixture.hh"

namespace bench {

void add_hashing() {
    add(openssl_sha256, [](benchmark::State& state) {
        const std::vector<Bytes> packets(Loop::stretch, ip_packet(1000));
        Loop().measure(
            state, 1, [&]() -> auto& { return packets; },
            [](Burst burst) {
                const u8* const payload = burst[0].data + sizeof(Ipv4);
                const HashJob job{payload, payload, 1000, 0};
                Digest digest;
                backends()[0].sha256(&job, &digest, 1);
            });
    });
}

} // namespace bench
