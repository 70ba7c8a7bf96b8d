#include "lib/core/spreader.hh"
#include "lib/wire/connection.hh"

namespace pathval {

PathId id_of(const Path& path) {
    u64 forwards = 0;
    u64 backwards = 0;
    for (u32 i = 0; i <= path.hops(); ++i) {
        forwards = mixed(forwards ^ path.nodes[i]);
        backwards = mixed(backwards ^ path.nodes[path.hops() - i]);
    }
    return smaller(forwards, backwards);
}

bool Spreader::add(const Path& path, const Setup& setup) {
    _spread = Spread(setup.value_of(keyword::spread));
    const PathUse* const use = PathUse::of(path, setup.state);
    if (!use)
        return false;
    return _ways.push({id_of(path), use});
}

u32 Spreader::way_of_connection(const Datagram& packet) const {
    const u64 connection = connection_hash(packet);
    u32 best = 0;
    u64 highest = 0;
    for (u32 number = 0; number < _ways.size(); ++number) {
        const u64 score = affinity(connection, _ways[number].id);
        if (score < highest || is_resting(number))
            continue;
        best = number;
        highest = score;
    }
    return best;
}

// False unless the packet is a probe that names one of our paths.
bool Spreader::find_probed_way(const Datagram& packet, u32& found) const {
    const Probe* const probe = probe_in(packet);
    if (!probe)
        return false;
    for (u32 number = 0; number < _ways.size(); ++number) {
        if (_ways[number].id != probe->way)
            continue;
        found = number;
        return true;
    }
    return false;
}

// False if the packet may take whichever path has the turn.
bool Spreader::find_fixed_way(const Datagram& packet, u32& number) const {
    if (find_probed_way(packet, number))
        return true;
    if (_spread == Spread::packet)
        return false;
    number = way_of_connection(packet);
    return true;
}

// The two loops are bounded, since all paths may seem to rest while PathProbe changes them.

u32 Spreader::take(const Datagram& packet) {
    u32 number = 0;
    if (find_fixed_way(packet, number))
        return number;
    for (u32 tries = 0; tries < _ways.size(); ++tries) {
        number = _turn.fetch_add(1) % _ways.size();
        if (!is_resting(number))
            break;
    }
    return number;
}

u32 Spreader::peek(const Datagram& packet) {
    u32 number = 0;
    if (find_fixed_way(packet, number))
        return number;
    for (u32 tries = 0; tries < _ways.size(); ++tries) {
        number = _turn.load() % _ways.size();
        if (!is_resting(number))
            break;
        pass_turn();
    }
    return number;
}

} // namespace pathval
