#include <click/config.h>
#include "elements/common/pathprobe.hh"
#include "lib/node/placement.hh"
CLICK_DECLS

void PathProbe::take_repeated_arguments(Vector<String>& conf) {
    _backups = take_all(conf, "BACKUP");
}

bool PathProbe::check_ports(const pv::Topology& topology, pv::Text& why) {
    options.backups = {};
    if (topology.paths().empty() || _backups.empty())
        return true;
    pv::Map<pv::PathId, bool> own_paths;
    for (const pv::u32 index : topology.paths_through(node)) {
        const pv::Path& path = topology.paths()[index];
        if (path.source() == node && !own_paths.insert(pv::id_of(path)))
            return pv::out_of_memory(why);
    }
    for (const String& argument : _backups) {
        const String names = cp_unquote(argument);
        pv::Path path{};
        if (!pv::find_nodes(topology, chars_of(names), path.nodes, why))
            return false;
        if (path.nodes.empty() || !own_paths.find(pv::id_of(path)))
            return pv::fail(why, "BACKUP ", pv::Quoted{chars_of(names)}, " is no path of ",
                            node_name, "'s; name all the nodes of a PATH");
        if (!options.backups.insert(pv::id_of(path)))
            return pv::out_of_memory(why);
    }
    return true;
}

Worker::Settings PathProbe::worker_settings() const {
    Worker::Settings settings = SchemeElement::worker_settings();
    settings.reject_output = noutputs(); // it has none
    return settings;
}

// A hot swap keeps the node's state. If the new configuration has a PathProbe, that took our role.
void PathProbe::cleanup(CleanupStage stage) {
    if (_role && has_keys())
        pv::probing::stop_steering(*_role);
    SchemeElement::cleanup(stage);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathProbe)
ELEMENT_MT_SAFE(PathProbe)
ELEMENT_REQUIRES(SchemeElement)
