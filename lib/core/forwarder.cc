#include "lib/core/forwarder.hh"
#include "lib/wire/ip.hh"

namespace pathval {

bool Forwarder::load(const Setup& setup) {
    const Array<NodeId>& to = setup.options.to;
    _code = setup.scheme.code;
    for (const Path& path : setup.paths()) {
        const auto output_to = [&](u32 position) { // beyond either end is this node itself
            const u32 output =
                to.index_of(position < path.nodes.size() ? path.nodes[position] : setup.keys.self);
            return output < to.size() ? u16(output) : nowhere;
        };
        const u32 position = path.nodes.index_of(setup.keys.self);
        Outputs* const outputs = _sessions.insert(path.session);
        if (!outputs)
            return false;
        *outputs = {output_to(position + 1), output_to(position - 1)};
    }
    return true;
}

void Forwarder::process(Burst burst, Context&) {
    for (Datagram& packet : burst) {
        if (!parse_ip(packet))
            continue;
        packet.control = protocol_of(packet) == control_protocol;
        Verdict problem = Verdict::unknown_session;
        const Outputs* outputs = nullptr;
        if (!packet.control && protocol_of(packet) != data_protocol)
            problem = Verdict::unprotected;
        else if (packet.length < packet.header_offset + sizeof(Prefix) + sizeof(SessionId))
            problem = Verdict::malformed;
        else if (!prefix_of(packet).is_scheme(_code))
            problem = Verdict::wrong_scheme;
        else
            outputs = _sessions.find(overlay<SessionId>(packet.header() + sizeof(Prefix)));

        if (!outputs) {
            packet.reject(blame_fragments(packet, problem));
            continue;
        }
        packet.output = packet.control ? outputs->back : outputs->onward;
        packet.require(packet.output != nowhere, Verdict::no_path);
    }
}

} // namespace pathval
