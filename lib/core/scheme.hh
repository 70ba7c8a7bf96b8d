// The interface that each scheme implements, and the list of them.
#pragma once
#include "lib/core/node_state.hh"
#include "lib/core/options.hh"
#include "lib/core/role.hh"
#include "lib/keys/authority.hh"
#include "lib/keys/tuning.hh"

namespace pathval {

enum class Duty : u8 {
    source,
    router,
    destination,
    forwarder,
    aggregator, // sorts packets into groups for the node's router or destination
};

/// Whether `node` can have this duty on `path`.
bool serves(const Path& path, NodeId node, Duty duty);

struct Scheme;

/// All that a role is made from. A role copies what it needs, and may keep only `state`.
struct Setup {
    const Scheme& scheme;
    Duty duty;
    const NodeKeys& keys;
    const Tuning& tuning;
    const Options& options;
    NodeState& state;
    Text& why;

    const Array<Path>& paths() const { return keys.topology.paths(); }
    bool serves(const Path& path) const { return pathval::serves(path, keys.self, duty); }
};

struct Scheme {
    const char* name;
    const char* family; // the name of its family's first scheme
    u8 code;            // in the prefix
    KeyPolicy keys;
    /// Null on failure.
    Own<Role> (*make)(const Setup& setup);
    /// Where a byte lies that the rest of the path checks, in a header that has a prefix.
    u32 (*proof_offset)(const Datagram& packet);
    /// What its users are told at start-up, and why this build cannot run it; each may be null.
    const char* warning = nullptr;
    const char* unavailable = nullptr;
    /// Set if wire version 1 of this scheme can be forged. A node then takes that version only if
    /// its keys ask for it, and gives this warning.
    const char* version_1_warning = nullptr;

    bool is_forgeable_in_version_1() const { return version_1_warning != nullptr; }
};

/// Makes a role of type R, which has `bool load(const Setup&)`.
template <class R, class... Arguments>
Own<Role> make_role(const Setup& setup, const Arguments&... arguments) {
    Own<R> role(new R(arguments...));
    if (role && role->load(setup))
        return role;
    if (setup.why.size() == 0)
        out_of_memory(setup.why);
    return {};
}

Span<const Scheme* const> schemes();
/// Requires each scheme to have a name and a code of its own. The build runs this on schemes().
[[nodiscard]] bool check_schemes(Span<const Scheme* const> list, Text& why);
/// Null, and why, unless this build has a scheme of this name.
const Scheme* find_scheme(Chars name, Text& why);

} // namespace pathval
