// Atomos's group and field sizes at each security level (section IV-F).
#pragma once
#include "lib/crypto/modular.hh"
#include "lib/signed/proof.hh"

namespace pathval::atomos {

constexpr u32 hash_bits = 157; // what the proof sizes of Tables II and III leave for H(h)

struct Sizes {
    static constexpr u32 r = 8;
    u32 sigma, u, key;

    explicit Sizes(const signed_route::SecurityLevel& level)
        : sigma((level.key_bits + hash_bits + 10 + 7) / 8), u(level.group_bytes()),
          key((level.key_bits + 7) / 8) {}
    u32 proof() const { return r + sigma + u; }
};

/// Algorithm 1, lines 4-6: a safe prime p, and a generator modulo p.
Big safe_prime(u32 bits);
Big generator_of(const Big& p);
std::shared_ptr<const ModularGroup> group_at(const signed_route::SecurityLevel& level);

/// H(DataHash || SessionID || Timestamp). It is even, as section IV-E asks.
Big hash_of(const Block& data_hash, const SessionId& session, u32 timestamp);

} // namespace pathval::atomos
