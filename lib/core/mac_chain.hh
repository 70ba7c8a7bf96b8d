// Nested MACs along a path, for a burst of packets whose paths may differ.
#pragma once
#include "lib/crypto/crypto.hh"
#include "lib/wire/datagram.hh"

namespace pathval {

/// The chain is c_i = MAC(K_i, c_(i-1)). `Input` is the message of node i's verification field,
/// and its first member `chain` is c_(i-1). This belongs in scratch space.
template <class Input>
struct MacChain {
    Span<const AesKey> keys[max_burst]; // K_1 to K_n
    Input inputs[max_burst];
    Block tags[max_burst];

    /// tags = MAC(K_hop, messages). A lane with fewer hops uses K_n.
    void mac(u32 hop, Messages messages, u32 lanes) {
        for (u32 lane = 0; lane < lanes; ++lane)
            _chosen[lane] = &keys[lane][smaller(hop, keys[lane].size()) - 1];
        crypto().cmac(_chosen, messages, tags, lanes);
    }
    void mac_with_last_key(Messages messages, u32 lanes) { mac(~0U, messages, lanes); }

    /// c_0 = MAC(K_n, seeds)
    void start(Messages seeds, u32 lanes) {
        mac_with_last_key(seeds, lanes);
        for (u32 lane = 0; lane < lanes; ++lane)
            inputs[lane].chain = tags[lane];
    }

    /// Calls visit(i) for each hop i, while the inputs hold c_(i-1). They end with c_(n-1).
    template <class Visit>
    void walk(u32 lanes, const Visit& visit) {
        u32 longest = 0;
        for (u32 lane = 0; lane < lanes; ++lane)
            longest = larger(longest, keys[lane].size());
        for (u32 hop = 1; hop <= longest; ++hop) {
            visit(hop);
            if (hop == longest)
                break;
            mac(hop, Messages::of(inputs, sizeof(Block)), lanes);
            for (u32 lane = 0; lane < lanes; ++lane)
                if (hop < keys[lane].size())
                    inputs[lane].chain = tags[lane];
        }
    }

  private:
    const AesKey* _chosen[max_burst];
};

} // namespace pathval
