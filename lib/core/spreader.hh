// How a source shares its packets among several paths to one destination.
#pragma once
#include "lib/base/random.hh"
#include "lib/core/scheme.hh"

namespace pathval {

PathId id_of(const Path& path);

/// Under SPREAD flow, a connection takes the path for which this is highest (rendezvous hashing).
/// So both of its ends choose alike, and a path that fails moves only its own connections.
inline u64 affinity(u64 connection, PathId path) {
    return mixed(connection ^ path);
}

/// What a node's PathProbe tells its sources of one path. Without a PathProbe, no path rests.
struct PathUse : Shared {
    /// Null when memory runs out.
    static PathUse* of(const Path& path, NodeState& state) {
        return state.shared<PathUse>(KeyName("use", 0, path.session));
    }

    /// Whether the path is to get no traffic but probes, because it is down or is a backup.
    Atomic<bool> is_resting;
};

/// Paths are numbered from 0, in the order of add().
class Spreader {
  public:
    /// False when memory runs out.
    [[nodiscard]] bool add(const Path& path, const Setup& setup);

    /// The path for a parsed packet. If paths take turns, the turn then passes on.
    u32 take(const Datagram& packet);
    /// The same for a caller who sends several packets in one turn, and then calls pass_turn().
    u32 peek(const Datagram& packet);
    void pass_turn() { _turn.fetch_add(1); }

  private:
    struct Way {
        PathId id;
        const PathUse* use;
    };

    bool is_resting(u32 number) const { return _ways[number].use->is_resting.load(); }
    bool find_probed_way(const Datagram& packet, u32& found) const;
    bool find_fixed_way(const Datagram& packet, u32& number) const;
    u32 way_of_connection(const Datagram& packet) const;

    Array<Way> _ways;
    Spread _spread = Spread::packet;
    Atomic<u32> _turn;
};

} // namespace pathval
