// The hosts that a node has paths to, and what it knows of each of those paths.
#pragma once
#include "lib/core/spreader.hh"
#include "lib/deployment/path_health.hh"

namespace pathval::probing {

struct WatchedPath {
    PathId id;
    bool is_backup;
    PathHealth* health;
    PathUse* use;
    Text nodes; // their names
};

struct Peer {
    Array<WatchedPath> paths;
    /// The addresses of probes. They are set only if is_probed().
    Address from;
    Address to;

    /// A lone path is used whatever its state, so it gets no probes.
    bool is_probed() const { return paths.size() > 1; }
    /// Null if no path to this peer has the id.
    const WatchedPath* find(PathId id) const;
    /// Lets those paths rest that are down, and the backups while another path is up.
    void choose_paths() const;
};

/// By their nodes.
using Peers = Map<NodeId, Peer>;

[[nodiscard]] bool load_peers(const Setup& setup, Peers& peers);

} // namespace pathval::probing
