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
