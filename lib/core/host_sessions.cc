#include "lib/core/host_sessions.hh"
#include "lib/core/control.hh"

namespace pathval {

bool HostSessions::load(const Setup& setup, Chars kind) {
    for (const Path& path : setup.paths()) {
        if (!setup.serves(path))
            continue;
        if (_sessions.find(path.session))
            return fail(setup.why, "two paths have one SessionID; make the key files again");
        const u32 hops = path.hops();
        HostSession* const session = _sessions.insert(path.session);
        if (!session || !session->nodes.append(path.nodes.span()) ||
            !session->keys.load(setup, kind, path.session, hops))
            return false;
        session->id = path.session;
        for (u32 slot = 0; slot < Epochs::slots; ++slot)
            session->control_keys[slot] =
                control_key(session->keys.in(slot)[hops - 1], path.session);
        _most_hops = larger(_most_hops, hops);
    }
    return true;
}

} // namespace pathval
