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
    case Duty::aggregator:
        return path.nodes.contains(node) && path.source() != node;
    default:
        return path.has_router(node);
    }
}

bool check_schemes(Span<const Scheme* const> list, Text& why) {
    for (u32 i = 0; i < list.size(); ++i) {
        const Scheme& scheme = *list[i];
        if (scheme.code < 1 || scheme.code >= key_setup_code)
            return fail(why, scheme.name, " has the wire code ", scheme.code,
                        "; give it one from 1 to ", key_setup_code - 1);
        for (const Scheme* earlier : Span(list.data(), i)) {
            if (Chars(scheme.name).is(earlier->name))
                return fail(why, "two schemes have the name ", scheme.name, "; rename one");
            if (scheme.code == earlier->code)
                return fail(why, earlier->name, " and ", scheme.name, " both have the wire code ",
                            scheme.code, "; give one another");
        }
    }
    return true;
}

const Scheme* find_scheme(Chars name, Text& why) {
    for (const Scheme* scheme : schemes())
        if (name.is(scheme->name)) {
            if (!scheme->unavailable)
                return scheme;
            why << scheme->name << " is not available: " << scheme->unavailable;
            return nullptr;
        }
    why << "there is no scheme " << Quoted{name} << "; the schemes are";
    for (const Scheme* scheme : schemes())
        why << " " << scheme->name;
    return nullptr;
}

} // namespace pathval
