#include "lib/opt/opt.hh"
#include "lib/core/forwarder.hh"
#include "lib/opt/header.hh"

namespace pathval::opt {

// Figure 1, line 8: K_i = F(SV_i, SessionID)
static Block session_key(Block secret, const SessionId& session) {
    AesKey sv;
    const AesKey* const keys = &sv;
    Block key = session;
    crypto().expand(secret, sv);
    crypto().encrypt(&keys, &key, 1);
    wipe(&sv, sizeof sv);
    wipe(&secret, sizeof secret);
    return key;
}

// What DRKey would leave behind: a router has its SV, and both ends have every K_i.
static bool issue_keys(const Issue& issue) {
    const NodeId self = issue.to.self;
    for (const Path& path : issue.to.topology.paths()) {
        const bool router = path.has_router(self);
        Block* const keys = router ? issue.grant("sv", {}, nobody, 1)
                                   : issue.grant("hops", path.session, nobody, path.hops());
        if (!keys)
            return false;
        if (router)
            *keys = issue.secret("sv", {}, self);
        else
            for (u32 i = 1; i <= path.hops(); ++i)
                keys[i - 1] = session_key(issue.secret("sv", {}, path.nodes[i]), path.session);
    }
    return true;
}

static Own<Role> make(const Setup& setup) {
    switch (setup.duty) {
    case Duty::source:
        return make_source(setup);
    case Duty::destination:
        return make_destination(setup);
    case Duty::forwarder:
        return make_role<Forwarder>(setup);
    default:
        return make_router(setup);
    }
}

static u32 proof_offset(const Datagram&) {
    return __builtin_offsetof(Header, pvf);
}

const Scheme scheme = {"opt", "opt", 1, {issue_keys}, make, proof_offset};

} // namespace pathval::opt
