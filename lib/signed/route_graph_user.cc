#include "lib/signed/route_graph.hh"
#include "lib/wire/prefix.hh"

#include <set>

namespace pathval::signed_route {

bool RouteGraph::build(const Topology& topology, const SessionId& id, Text& why) {
    std::set<std::pair<NodeId, NodeId>> links; // to, from
    session = id;
    for (const Path& path : topology.paths()) {
        if (path.session != id)
            continue;
        source = path.source(), destination = path.destination();
        for (u32 hop = 1; hop <= path.hops(); ++hop)
            links.emplace(path.nodes[hop], path.nodes[hop - 1]);
    }
    std::vector<u8> text(id.bytes, id.bytes + sizeof id);
    for (const auto& [to, from] : links) {
        _nodes[to].links.push_back({from, 0});
        const Be32 ends[2] = {to, from};
        text.insert(text.end(), bytes_of(ends), bytes_of(ends) + sizeof ends);
    }
    digest = sha256(text.data(), text.size());
    _nodes[source] = {{{nobody, 0}}, 1, 0};

    Text problem;
    return count_routes(destination, max_hops, problem) ||
           fail(why, "together, the paths from ", topology.name_of(source), " to ",
                topology.name_of(destination), " ", problem, "; remove some");
}

bool RouteGraph::count_routes(NodeId id, u32 hops_left, Text& why) {
    constexpr u32 under_way = ~0U;
    Node& node = _nodes.at(id);
    if (node.depth == under_way)
        return fail(why, "form a cycle");
    if (hops_left < (node.routes ? node.depth : 1))
        return fail(why, "allow a route of over ", max_hops, " hops");
    if (node.routes)
        return true;
    u64 routes = 0;
    u32 depth = 0;
    node.depth = under_way;
    for (Link& link : node.links) {
        if (!count_routes(link.from, hops_left - 1, why))
            return false;
        link.offset = u32(routes);
        routes += _nodes.at(link.from).routes;
        depth = larger(depth, _nodes.at(link.from).depth + 1);
        if (routes >> 32)
            return fail(why, "allow 2^32 routes or more");
    }
    node.routes = u32(routes), node.depth = depth;
    return true;
}

u32 RouteGraph::link_between(NodeId from, NodeId to) const {
    const std::vector<Link>& links = _nodes.at(to).links;
    u32 index = 0;
    while (index < links.size() && links[index].from != from)
        ++index;
    return index;
}

std::vector<Hop> RouteGraph::route(NodeId last, u32 number) const {
    std::vector<Hop> hops;
    for (NodeId node = last; node != nobody;) {
        const std::vector<Link>& links = _nodes.at(node).links;
        u32 link = links.size() - 1;
        while (links[link].offset > number)
            --link;
        hops.insert(hops.begin(), {node, link});
        number -= links[link].offset;
        node = links[link].from;
    }
    return hops;
}

std::vector<const Path*> first_paths(const Topology& view) {
    std::vector<const Path*> firsts;
    std::set<std::vector<u8>> seen;
    for (const Path& path : view.paths())
        if (seen.emplace(path.session.bytes, path.session.bytes + sizeof path.session).second)
            firsts.push_back(&path);
    return firsts;
}

} // namespace pathval::signed_route
