#include "lib/signed/bls.hh"

#if PATHVAL_HAVE_BLST
#include "lib/signed/memo.hh"
#include "lib/wire/ip.hh"

#include <array>
#include <blst.h>
#include <optional>
#include <string_view>

namespace pathval::signed_route {
namespace {

// The minimal-signature-size suite with proofs of possession, of the IRTF's BLS signature draft.
constexpr std::string_view signing_tag = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_";
constexpr std::string_view possession_tag = "BLS_POP_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_";

constexpr u32 secret_size = 32, public_size = 96, signature_size = 48;
constexpr usize keys_remembered = 1 << 16, routes_remembered = 1024;

/// A public key and its proof of possession.
using Credential = std::array<u8, public_size + signature_size>;

struct Secret : blst_scalar {
    ~Secret() { wipe(b, sizeof b); }
};

blst_p1 hash_to_curve(const void* message, usize size, std::string_view tag) {
    blst_p1 point;
    blst_hash_to_g1(&point, static_cast<const u8*>(message), size,
                    reinterpret_cast<const u8*>(tag.data()), tag.size());
    return point;
}

/// Refuses the identity, and any point outside the subgroup.
bool read_signature(const u8* bytes, blst_p1_affine& point) {
    return blst_p1_uncompress(&point, bytes) == BLST_SUCCESS && !blst_p1_affine_is_inf(&point) &&
           blst_p1_affine_in_g1(&point);
}

blst_fp12 pair(const blst_p1& p, const blst_p2_affine& q) {
    blst_p1_affine affine;
    blst_fp12 value;
    blst_p1_to_affine(&affine, &p);
    blst_miller_loop(&value, &q, &affine);
    return value;
}

bool signs(const blst_p1& signature, const blst_fp12& messages_under_keys) {
    const blst_fp12 left = pair(signature, *blst_p2_affine_generator());
    return !blst_p1_is_inf(&signature) && blst_fp12_finalverify(&left, &messages_under_keys);
}

Credential make_credential(const Secret& secret) {
    Credential credential;
    blst_p2 key;
    blst_sk_to_pk_in_g2(&key, &secret);
    blst_p2_compress(credential.data(), &key);
    blst_p1 proof = hash_to_curve(credential.data(), public_size, possession_tag);
    blst_sign_pk_in_g2(&proof, &proof, &secret);
    blst_p1_compress(credential.data() + public_size, &proof);
    return credential;
}

// Without the proof, a node could publish a key that cancels the others' in a sum.
std::optional<blst_p2_affine> check_credential(const Credential& credential) {
    blst_p2_affine key;
    blst_p1_affine affine;
    blst_p1 proof;
    if (blst_p2_uncompress(&key, credential.data()) != BLST_SUCCESS ||
        blst_p2_affine_is_inf(&key) || !blst_p2_affine_in_g2(&key) ||
        !read_signature(credential.data() + public_size, affine))
        return {};
    blst_p1_from_affine(&proof, &affine);
    if (!signs(proof, pair(hash_to_curve(credential.data(), public_size, possession_tag), key)))
        return {};
    return key;
}

bool issue_keys(const Issue& issue, const RouteGraph& graph) {
    static Memo<std::array<u8, sizeof(Digest)>, Credential> credentials(
        keys_remembered); // by a hash of the secret
    for (const auto& [id, node] : graph.nodes()) {
        if (id == graph.destination)
            continue;
        const u32 links = node.links.size();
        u8* const publics =
            issue.to.add({"public", issue.epoch, graph.session, id}, links * sizeof(Credential));
        u8* const secrets =
            id == issue.to.self
                ? issue.to.add({"secret", issue.epoch, graph.session, id}, links * secret_size)
                : nullptr;
        if (!publics || (id == issue.to.self && !secrets))
            return false;
        for (u32 link = 0; link < links; ++link) {
            std::vector<u8> seed =
                secret_bytes(issue, "bls", id, node.links[link].from, secret_size);
            std::array<u8, sizeof(Digest)> name;
            Secret secret;
            blst_keygen(&secret, seed.data(), seed.size());
            overlay<Digest>(name.data()) = sha256(seed.data(), seed.size());
            wipe(seed.data(), seed.size());
            const auto credential = credentials.get(name, [&] { return make_credential(secret); });
            copy_bytes(publics + link * sizeof(Credential), credential->data(), sizeof(Credential));
            if (secrets)
                blst_bendian_from_scalar(secrets + link * secret_size, &secret);
        }
    }
    return true;
}

class BlsProof : public Proof {
  public:
    explicit BlsProof(const ProofSetup& setup)
        : _graph(setup.graph), _self(setup.self()), _epoch(setup.epoch),
          _code(setup.setup.scheme.code) {}

    bool load(const ProofSetup& setup) {
        for (const auto& [id, node] : _graph.nodes())
            if (id != _graph.destination && _self != _graph.source &&
                !load_publics(setup, id, node.links.size()))
                return false;
        if (_self == _graph.destination)
            return true;
        _secrets.resize(_graph[_self].links.size());
        const u8* const bytes = setup.key("secret", _self, _secrets.size() * secret_size);
        for (u32 link = 0; bytes && link < _secrets.size(); ++link)
            blst_scalar_from_bendian(&_secrets[link], bytes + link * secret_size);
        return bytes != nullptr;
    }

    void originate(Claims claims) override {
        for (const Claim& claim : claims)
            sign(claim, message_of(claim), nullptr);
    }

    void verify(Claims claims, const Verified& verified) override {
        Batch batch(claims.size());
        for (Claim& claim : claims)
            if (blst_p1_affine signature;
                claim.packet->require(read_signature(claim.proof, signature), Verdict::bad_proof))
                batch.add(claim, signature, message_of(claim));
        batch.prepare();
        sift(
            batch.claims.size(), [&](u32 first, u32 end) { return hold(batch, first, end); },
            [&](u32 i) { batch.claims[i]->packet->reject(Verdict::bad_proof); });
        for (u32 i = 0; i < batch.claims.size(); ++i)
            if (batch.claims[i]->packet->ok() && verified(*batch.claims[i]))
                sign(*batch.claims[i], batch.messages[i], &batch.signatures[i]);
    }

  private:
    struct Batch {
        std::vector<Claim*> claims;
        std::vector<blst_p1> messages;
        std::vector<blst_p1_affine> signatures, affine_messages;
        std::vector<u64> weights; // fresh and secret, so that errors cannot be made to cancel

        explicit Batch(u32 size) {
            claims.reserve(size), messages.reserve(size), signatures.reserve(size);
        }
        void add(Claim& claim, const blst_p1_affine& signature, const blst_p1& message) {
            claims.push_back(&claim), signatures.push_back(signature), messages.push_back(message);
        }
        void prepare() {
            if (claims.empty())
                return;
            const blst_p1* const points[2] = {messages.data(), nullptr};
            affine_messages.resize(claims.size()), weights.resize(claims.size());
            blst_p1s_to_affine(affine_messages.data(), points, messages.size());
            random_bytes(weights.data(), weights.size() * sizeof(u64));
        }
    };

    /// The sum of some points, each times its weight.
    struct WeightedSum {
        std::vector<const blst_p1_affine*> points;
        std::vector<const u8*> weights;

        void add(const blst_p1_affine& point, const u64& weight) {
            points.push_back(&point), weights.push_back(bytes_of(weight));
        }
        blst_p1 total(bool weighted) const {
            blst_p1 sum;
            if (points.size() == 1) {
                blst_p1_from_affine(&sum, points[0]);
                if (weighted)
                    blst_p1_mult(&sum, &sum, weights[0], 64);
                return sum;
            }
            std::vector<limb_t> scratch(blst_p1s_mult_pippenger_scratch_sizeof(points.size()) /
                                        sizeof(limb_t));
            blst_p1s_mult_pippenger(&sum, points.data(), points.size(), weights.data(), 64,
                                    scratch.data());
            return sum;
        }
    };

    bool load_publics(const ProofSetup& setup, NodeId node, u32 links) {
        static Memo<Credential, std::optional<blst_p2_affine>> checked(keys_remembered);
        const u8* const bytes = setup.key("public", node, links * sizeof(Credential));
        for (u32 link = 0; bytes && link < links; ++link) {
            Credential credential;
            copy_bytes(credential.data(), bytes + link * sizeof credential, sizeof credential);
            const auto key = checked.get(credential, [&] { return check_credential(credential); });
            if (!*key)
                return fail(setup.setup.why, "a public key of ",
                            setup.setup.keys.topology.name_of(node),
                            " has no valid proof of possession; make the key files again");
            _publics[node].push_back(**key);
        }
        return bytes != nullptr;
    }

    blst_p1 message_of(const Claim& claim) const {
        const struct {
            char tag[15];
            u8 scheme;
            Be32 epoch;
            Digest graph;
            Be32 timestamp, sequence;
            Digest digest;
        } message{"pathval route",
                  _code,
                  _epoch,
                  _graph.digest,
                  claim.timestamp,
                  prefix_of(*claim.packet).sequence,
                  {claim.data_hash, claim.digest_tail}};
        const bool whole = bls.signs_whole_digest(prefix_of(*claim.packet));
        const usize size = whole ? sizeof message : sizeof message - sizeof claim.digest_tail;
        return hash_to_curve(&message, size, signing_tag);
    }

    // With the key of the link that the packet came by.
    void sign(const Claim& claim, const blst_p1& message, const blst_p1_affine* so_far) const {
        blst_p1 signature;
        blst_sign_pk_in_g2(&signature, &message, &_secrets[claim.link]);
        if (so_far)
            blst_p1_add_or_double_affine(&signature, &signature, so_far);
        blst_p1_compress(claim.proof, &signature);
    }

    std::shared_ptr<const blst_p2_affine> key_of_route(u32 link, u32 number) {
        return _route_keys.get({link, number}, [&] {
            blst_p2 sum{};
            blst_p2_affine key;
            for (const Hop& hop : _graph.route(_graph[_self].links[link].from, number))
                blst_p2_add_or_double_affine(&sum, &sum, &_publics.at(hop.node)[hop.link]);
            blst_p2_to_affine(&key, &sum);
            return key;
        });
    }

    // e(sum of w * signature, g2) = the product over routes of e(sum of w * message, the route's key)
    bool hold(const Batch& batch, u32 first, u32 end) {
        const bool weighted = end - first > 1;
        WeightedSum signatures;
        std::map<std::pair<u32, u32>, WeightedSum> routes;
        for (u32 i = first; i < end; ++i) {
            signatures.add(batch.signatures[i], batch.weights[i]);
            routes[{batch.claims[i]->link, batch.claims[i]->route}].add(batch.affine_messages[i],
                                                                        batch.weights[i]);
        }
        blst_fp12 product = *blst_fp12_one();
        for (const auto& [route, messages] : routes) {
            const blst_fp12 factor =
                pair(messages.total(weighted), *key_of_route(route.first, route.second));
            blst_fp12_mul(&product, &product, &factor);
        }
        return signs(signatures.total(weighted), product);
    }

    const RouteGraph& _graph;
    NodeId _self;
    u32 _epoch;
    u8 _code;
    std::vector<Secret> _secrets;                           // by link
    std::map<NodeId, std::vector<blst_p2_affine>> _publics; // by node and link
    Memo<std::pair<u32, u32>, blst_p2_affine> _route_keys{routes_remembered};
};

} // namespace

const ProofSystem bls = {[](u32, Text&) { return signature_size; },
                         issue_keys,
                         load_proof<BlsProof>,
                         /*originates_in_groups*/ false,
                         /*precomputes*/ false,
                         /*microseconds*/ 300,
                         /*distrusts_source*/ true};

} // namespace pathval::signed_route
#else
// find_scheme() refuses the schemes that would use it.
const pathval::signed_route::ProofSystem pathval::signed_route::bls = {};
#endif
