#include "lib/core/scheme.hh"

namespace pathval {

bool serves(const Path& path, NodeId node, Duty duty) {
    switch (duty) {
    case Duty::source:
        return path.source() == node;
    case Duty::destination:
        return path.destination() == node;
    case Duty::forwarder:
        return path.nodes.contains(node);
    case Duty::receiver:
        return path.nodes.contains(node) && path.source() != node;
    default:
        return path.has_router(node);
    }
}

const RoleType* Scheme::find_role(Chars role_name) const {
    for (const RoleType* role : roles)
        if (role_name == role->name)
            return role;
    return nullptr;
}

const NodeAttribute* Scheme::find_attribute(Chars attribute_name) const {
    for (const NodeAttribute* attribute : attributes)
        if (attribute_name.is(attribute->name))
            return attribute;
    return nullptr;
}

static bool is_listed(const Scheme& scheme, const RoleType& reader, const Keyword& keyword) {
    if (find_keyword(reader.keywords, keyword.name))
        return true;
    if (find_keyword(keyword::of_shared_code, keyword.name))
        return true;
    if (find_keyword(scheme.keywords, keyword.name))
        return true;
    for (const RoleType* role : scheme.roles)
        if (find_keyword(role->keywords, keyword.name))
            return true;
    return false;
}

static bool must_reject_replays(const Setup& setup) {
    if (setup.role.sets_up_keys_under) // it leaves data packets to the role of its duty
        return false;
    if (setup.role.duty == Duty::router)
        return setup.value_of(keyword::replay);
    return setup.role.duty == Duty::destination;
}

bool check_loaded(const Setup& setup) {
    if (setup.unlisted_keyword)
        return fail(setup.why, setup.scheme.name, " reads the keyword ",
                    setup.unlisted_keyword->name,
                    ", and does not list it; add it to the scheme's keywords, or to a role's");
    if (must_reject_replays(setup) && !setup.has_exit_gate)
        return fail(setup.why, "the ", setup.role.name, " of ", setup.scheme.name,
                    " would pass replays; its load() must load an ExitGate");
    return true;
}

u32 Setup::value_of(const Keyword& keyword) const {
    if (!is_listed(scheme, role, keyword))
        unlisted_keyword = &keyword;
    if (keyword.is_in_key_file)
        return keys.settings.get(keyword);
    if (options.settings.has(keyword))
        return options.settings.get(keyword);
    return tuning.settings.get(keyword);
}

u32 Setup::value_of(const Keyword& keyword, NodeId node) const {
    if (!is_listed(scheme, role, keyword))
        unlisted_keyword = &keyword;
    if (!tuning.per_node)
        return keyword.default_value;
    return tuning.per_node->get(keyword, *keys.topology.nodes().find(node));
}

} // namespace pathval
