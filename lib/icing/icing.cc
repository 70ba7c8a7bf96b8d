#include "lib/icing/icing.hh"
#include "lib/core/forwarder.hh"
#include "lib/icing/header.hh"

namespace pathval::icing {

bool write_consented(const Path& path, Array<u8>& bytes) {
    if (!bytes.append(path.session.bytes))
        return false;
    for (const NodeId node : path.nodes)
        if (const Entry entry{{}, node, 0}; !bytes.append({bytes_of(entry), sizeof entry}))
            return false;
    return true;
}

// What the consent servers would give the source.
static bool give_proofs_of_consent(const Issue& issue, const Path& path) {
    Array<u8> consented;
    Block* const pocs = write_consented(path, consented)
                            ? issue.grant("poc", path.session, nobody, path.hops())
                            : nullptr;
    for (u32 i = 1; pocs && i <= path.hops(); ++i)
        pocs[i - 1] =
            cmac(issue.secret("consent", {}, path.nodes[i]), consented.data(), consented.size());
    return pocs;
}

static bool issue_keys(const Issue& issue) {
    const NodeId self = issue.to.self;
    for (const Path& path : issue.to.topology.paths()) {
        if (path.hops() > Header::most_hops)
            return fail(issue.why, "under icing a path has at most ", Header::most_hops,
                        " hops, since a header has at most ", max_header_size,
                        " bytes; leave some routers out");
        for (const NodeId node : path.nodes)
            if (node != self &&
                !issue.give("pair", {}, node, issue.pair_secret("pair", self, node)))
                return false;
        if (!(path.source() == self
                  ? give_proofs_of_consent(issue, path)
                  : issue.give("consent", {}, nobody, issue.secret("consent", {}, self))))
            return false;
    }
    return true;
}

static Own<Role> make(const Setup& setup) {
    if (setup.duty == Duty::forwarder)
        return make_role<Forwarder>(setup);
    return (setup.duty == Duty::source ? make_source : make_receiver)(setup);
}

static u32 next_verifier(const Datagram& packet) {
    Header& header = header_of(packet);
    const u32 hop = header.prefix.hop();
    if (header.prefix.size() < Header::size_for(1) || hop < 1 || hop > header.hops())
        return max_header_size;
    return header.verifiers(header.hops())[hop - 1].value.bytes - packet.header();
}

const Scheme scheme = {"icing", "icing", 16, {issue_keys}, make, next_verifier};

} // namespace pathval::icing
