// The source, router and destination of Atomos and SwiftParade, over any proof.
#pragma once
#include "lib/signed/proof.hh"
#include "lib/wire/prefix.hh"

namespace pathval::signed_route {

/// A scheme of this kind.
struct Design {
    /// SwiftParade: a session has many routes, its header numbers them, and nodes gather batches.
    bool multipath;
    const ProofSystem& proof;

    // The header: docs/wire-format.md.
    u32 session_size() const { return multipath ? 4 : sizeof(SessionId); }
    u32 route_offset() const { return sizeof(Prefix) + session_size(); }
    u32 hash_offset() const { return route_offset() + (multipath ? 4 : 0); }
    u32 timestamp_offset() const { return hash_offset() + sizeof(Block); }
    u32 proof_offset() const { return timestamp_offset() + 4; }
};

bool issue_keys(const Design& design, const Issue& issue);
Own<Role> make(const Design& design, const Setup& setup);

/// The entry in the list of schemes.
template <const Design& design>
constexpr Scheme scheme_of(const char* name, const char* family, u8 code, const char* warning,
                           const char* unavailable) {
    return {
        name,
        family,
        code,
        {[](const Issue& issue) { return issue_keys(design, issue); }, design.multipath},
        [](const Setup& setup) { return make(design, setup); },
        [](const Datagram&) { return design.proof_offset() + 24; }, // inside sigma, in every proof
        warning,
        unavailable};
}

constexpr const char* forgeable =
    "this is the proof as published: it stops accidents and naive rerouting, but not a forger. "
    "The scheme without '-paper' has a sound one";

} // namespace pathval::signed_route
