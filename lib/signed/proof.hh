// What Atomos and SwiftParade share: each node verifies a public-key proof of the route so far,
// and only then adds itself to it. This is the interface of such a proof. For user level only.
#pragma once
#include "lib/core/scheme.hh"
#include "lib/crypto/modular.hh"
#include "lib/signed/route_graph.hh"

#include <functional>
#include <memory>

namespace pathval::signed_route {

/// One packet's proof, and what it is about.
struct Claim {
    Datagram* packet;
    u8* proof;
    Block data_hash;
    Block digest_tail; // the rest of the digest, if the proof signs_whole_digest()
    Be32 timestamp;
    u32 link;  // that the packet came by; 0 at the source
    u32 route; // the number of the route up to the previous node
};
using Claims = Span<Claim>;

/// A node's keys for one session and one key epoch.
class Proof {
  public:
    /// Is told of each claim that holds, and says whether to add this node to it.
    using Verified = std::function<bool(Claim&)>;

    virtual ~Proof() = default;

    /// Writes the source's proofs.
    virtual void originate(Claims claims) = 0;
    /// Rejects the packets whose claims do not hold, and leaves those as they are.
    virtual void verify(Claims claims, const Verified& verified) = 0;

    /// Does a little work in advance.
    virtual void idle() {}
    /// Precomputed values that are ready.
    virtual u32 ready() const { return 0; }
};

/// What a Proof is made from. The graph outlives it.
struct ProofSetup {
    const Setup& setup;
    const RouteGraph& graph;
    u32 epoch;

    NodeId self() const { return setup.keys.self; }
    const u8* key(KeyKind kind, NodeId node, u32 size) const {
        return setup.keys.require({kind, epoch, graph.session, node}, size, setup.why);
    }
};

/// Makes a proof of type P, which has `bool load(const ProofSetup&)`.
template <class P>
std::unique_ptr<Proof> load_proof(const ProofSetup& setup) {
    auto proof = std::make_unique<P>(setup);
    return proof->load(setup) ? std::move(proof) : nullptr;
}

struct ProofSystem {
    /// The proof's bytes, for a setting of BITS; 0, and why, if it cannot have that.
    u32 (*size)(u32 bits, Text& why);
    /// Gives issue.to its keys for a session.
    bool (*issue)(const Issue& issue, const RouteGraph& graph);
    /// Null on failure.
    std::unique_ptr<Proof> (*load)(const ProofSetup& setup);
    bool originates_in_groups;
    bool precomputes;
    u32 microseconds; // that a node spends on a packet of a batch, roughly
    bool distrusts_source = false;

    /// A source can find two packets with one DataHash in 2^64 steps. A proof that does not trust
    /// it signs all 256 bits of the digest instead, which each node must compute for itself.
    bool signs_whole_digest(const Prefix& prefix) const {
        return distrusts_source && prefix.version() > 1;
    }
};

/// Calls bad(i) for each of `count` claims that fails, given a test of any run of them together.
/// It halves a run that fails, until it has spent `count` / 4 + 20 tests, and then goes one by one:
/// a few bad claims cost few tests, and a flood of them costs little more than one each.
void sift(u32 count, const std::function<bool(u32 first, u32 end)>& hold,
          const std::function<void(u32)>& bad);

/// The sizes of Atomos's Tables II and III.
struct SecurityLevel {
    static constexpr u32 default_bits = 1024;

    u32 group_bits, key_bits;

    /// Null, and why, if there is no such level. 0 is the default, and 7680 gives 8192.
    static const SecurityLevel* find(u32 bits, Text& why);
    u32 group_bytes() const { return (group_bits + 7) / 8; }
};

/// `size` secret bytes that depend only on their name.
std::vector<u8> secret_bytes(const Issue& issue, KeyKind kind, NodeId node, u32 variety, u32 size);
Big secret_number(const Issue& issue, KeyKind kind, NodeId node, u32 variety, u32 bits);

/// Gives the node a number as a key of `size` bytes.
bool grant_number(const Issue& issue, KeyKind kind, const RouteGraph& graph, NodeId node,
                  const Big& number, u32 size);

} // namespace pathval::signed_route
