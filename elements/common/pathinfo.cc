#include <click/config.h>
#include "elements/common/pathinfo.hh"
#include "elements/common/choicearg.hh"
CLICK_DECLS

PathInfo::~PathInfo() {
    if constexpr (pv::in_kernel)
        if (_has_backend)
            pv::release_backend();
}

int PathInfo::configure(Vector<String>& conf, ErrorHandler* errh) {
    String scheme;
    Network network;
    uint32_t time = 0, group = 0;
    bool has_time = false, has_wire = false, has_group = false;
    for (const SchemeElement* element : elements_of<SchemeElement>(router(), "SchemeElement"))
        network.in_band |= element->sets_up_keys();
    if (Args(conf, this, errh)
            .read("SCHEME", WordArg(), scheme)
            .read("FILE", FileArg(), _file)
            .read("NODE", StringArg(), _node)
            .read_all("PATH", AnyArg(), network.paths)
            .read_all("ADDRESS", AnyArg(), network.addresses)
            .read("DUPLEX", network.duplex)
            .read("DRKEY", network.in_band)
            .read("WIRE", network.wire)
            .read_status(has_wire)
            .read("CHECK_ADDRESSES", _tuning.checks_addresses)
            .read("SEED", _seed)
            .read_status(_seeded)
            .read("TIME", time)
            .read_status(has_time)
            .read("FIELD", _tuning.field)
            .read("GROUP", group)
            .read_status(has_group)
            .read("BITS", _tuning.bits)
            .read("SLOT", SecondsArg(3), _tuning.slot_ms)
            .read("EPOCH", _tuning.epoch_packets)
            .read_all("WEIGHT", AnyArg(), _weight_arguments)
            .read("MAC", ChoiceArg{"aes siphash 2em"}, _tuning.mac)
            .read("HASH", ChoiceArg{"sha256 sha3"}, _tuning.hash)
            .complete() < 0)
        return -1;
    if (!network.paths.empty() + !_file.empty() + !_node.empty() != 1)
        return errh->error("give either PATH (as in PATH s r1 r2 d), FILE (one node's key file) or "
                           "NODE (whose key file will be written to the 'keys' handler)");
    if (network.paths.empty() &&
        (network.duplex || _seeded || has_wire || !network.addresses.empty()))
        return errh->error("with %s, give DUPLEX, SEED, ADDRESS and WIRE to pathval-keygen instead",
                           _file.empty() ? "NODE" : "FILE");

    if (network.wire < pv::oldest_wire_version || network.wire > pv::newest_wire_version)
        return errh->error("WIRE must be from %u to %u", pv::oldest_wire_version,
                           pv::newest_wire_version);
    if (_tuning.slot_ms < 10 || _tuning.slot_ms > pv::Freshness::longest)
        return errh->error("SLOT must be from 10ms to 24 hours");
    if (_tuning.hash == pv::Hash::sha3 && !pv::has_sha3)
        return errh->error("HASH sha3 is for user level only; leave HASH out at all nodes");

    pv::Text why;
    _tuning.group = has_group ? group : pv::Tuning::unset;
    _tuning.weights = &_weights;
    _clock_offset = has_time ? pv::u64(time) * 1000 - pv::wall_clock_ms() : 0;
    if (!(_has_backend = pv::choose_backend(why)) ||
        !(!_file.empty()   ? load_file(scheme, why)
          : !_node.empty() ? await_keys(scheme, why)
                           : make_network(scheme, network, why)) ||
        !read_weights(_keyring.get(), why) || !start_states(why))
        return complain(errh, why);
    if (_scheme->warning)
        click_chatter("%s: warning: %s: %s", declaration().c_str(), _scheme->name,
                      _scheme->warning);
    if (_keyring)
        warn_of_old_version(*_keyring);
    _configured = true;
    return 0;
}

void PathInfo::warn_of_old_version(const pv::Keyring& keyring) const {
    if (!_scheme->is_forgeable_in_version_1() || keyring.wire_version() > 1)
        return;
    pv::Text text;
    text << _scheme->name << ": " << _scheme->version_1_warning << "; "
         << (keyring.in_memory() ? "leave WIRE out" : "run 'pathval-keygen --upgrade'");
    warn(*this, text);
}

bool PathInfo::serves(const String& node) const {
    return _keyring ? _keyring->has_keys_of(chars_of(node)) : node == _node;
}

static bool check_scheme(const pv::Keyring& keyring, pv::Chars file, pv::Chars scheme,
                         pv::Text& why) {
    return scheme.is(keyring.scheme().name) ||
           pv::fail(why, file, " has keys for ", keyring.scheme().name, ", not for ", scheme,
                    "; make others with 'pathval-keygen --scheme ", scheme, "'");
}

bool PathInfo::load_file(const String& scheme, pv::Text& why) {
    if (!(_keyring = pv::Keyring::of_file(_file.c_str(), why)))
        return false;
    _scheme = &_keyring->scheme();
    return scheme.empty() || check_scheme(*_keyring, chars_of(_file), chars_of(scheme), why);
}

// In a hot swap the keys have come already: to its namesake, or else to another for the same node.
bool PathInfo::await_keys(const String& scheme, pv::Text& why) {
    pv::NodeName valid;
    if (!valid.parse(chars_of(_node), why) || !pick_scheme(scheme, why))
        return false;
    for (PathInfo* const old : predecessors()) {
        const pv::Guard<pv::SetupLock> guard(old->_lock);
        if (old->_keyring && !old->_keyring->in_memory() && old->serves(_node) &&
            old->_scheme == _scheme && (!_keyring || old->name() == name()) &&
            !(_keyring = old->_keyring->copy(why)))
            return false;
    }
    return true;
}

bool PathInfo::make_network(const String& scheme, const Network& network, pv::Text& why) {
    pv::Own<pv::Authority> authority(new pv::Authority);
    if (!authority || !pick_scheme(scheme, why) || !succeed(*authority, why))
        return false;
    authority->bits() = _tuning.bits;
    authority->in_band() = network.in_band;
    authority->wire().newest = network.wire;
    authority->wire().takes_version_1 = !_scheme->is_forgeable_in_version_1();
    pv::Topology& topology = authority->topology();
    for (const String& path : network.paths)
        if (!topology.add_path(chars_of(cp_unquote(path)), {}, true, why))
            return false;
    if (network.duplex && !topology.add_reverse_paths(why))
        return false;
    for (const String& address : network.addresses)
        if (!topology.add_addresses(chars_of(cp_unquote(address)), why))
            return false;
    const pv::u64 seed = _seed;
    return authority->create(_scheme->name, _scheme->keys, _seeded ? &seed : nullptr, why) &&
           (_keyring = pv::Keyring::of_network(pv::moved(authority), why));
}

// Those of the configuration that a hot swap replaces. It runs until this one is ready.
Vector<PathInfo*> PathInfo::predecessors() const {
    const Router* const old_router = router()->hotswap_router();
    return old_router ? elements_of<PathInfo>(old_router, "PathInfo") : Vector<PathInfo*>();
}

bool PathInfo::succeed(pv::Authority& authority, pv::Text& why) const {
    const Vector<PathInfo*> candidates = predecessors();
    const bool one_for_one =
        candidates.size() == 1 && elements_of<PathInfo>(router(), "PathInfo").size() == 1;
    for (PathInfo* const old : candidates) {
        const pv::Guard<pv::SetupLock> guard(old->_lock);
        if ((one_for_one || old->name() == name()) && old->in_memory() && old->_scheme == _scheme &&
            old->_seeded == _seeded && old->_seed == _seed)
            return authority.succeed(*old->_keyring->authority(), why);
    }
    return true;
}

bool PathInfo::start_states(pv::Text& why) {
    for (PathInfo* const old : predecessors()) {
        const pv::Guard<pv::SetupLock> guard(old->_lock);
        if (!_keyring || !old->_keyring || !_keyring->continues(*old->_keyring))
            continue;
        if (!_keyring->in_memory() && !_keyring->is_no_older_than(*old->_keyring, why))
            return pv::fail(why, "; give FILE the newer keys");
        return _states.start(&old->_states);
    }
    return _states.start(nullptr);
}

// A key file names only the nodes on its own paths, so all nodes can be given the same weights.
bool PathInfo::read_weights(const pv::Keyring* keyring, pv::Text& why) {
    _weights = {};
    for (const String& text : _weight_arguments) {
        pv::Chars words = chars_of(text);
        const pv::Chars name = words.take_word();
        pv::u32 value = 0;
        if (!words.take_word().to_number(value) || value > 65535 || !words.take_word().empty())
            return pv::fail(why,
                            "WEIGHT takes a router and a number up to 65535, as in WEIGHT r1 3");
        if (!keyring)
            continue;
        const pv::Topology& topology = keyring->topology();
        if (keyring->in_memory() && topology.require_node(name, why) == pv::nobody)
            return false;
        pv::u32* const weight = _weights.insert(topology.id_of(name));
        if (!weight)
            return false;
        *weight = value;
    }
    return true;
}

bool PathInfo::pick_scheme(String name, pv::Text& why) {
    return (!name.empty() || default_scheme(name, why)) &&
           (_scheme = pv::find_scheme(chars_of(name), why));
}

bool PathInfo::default_scheme(String& scheme, pv::Text& why) const {
    for (const SchemeElement* element : elements_of<SchemeElement>(router(), "SchemeElement")) {
        if (!element->family())
            continue;
        if (!scheme.empty() && scheme != element->family())
            return pv::fail(why, "there are elements of both ", chars_of(scheme), " and ",
                            element->family(), "; give each family a PathInfo with a SCHEME");
        scheme = element->family();
    }
    if (scheme.empty())
        scheme = pv::schemes()[0]->name;
    return true;
}

bool PathInfo::rekey(pv::Keyring& keyring, pv::Text& why, pv::NodeId only) {
    pv::Array<pv::Own<pv::Role>> roles;
    for (SchemeElement* const member : _members) {
        const bool wanted =
            only == pv::nobody || (member->node() == only && !member->sets_up_keys());
        if (!roles.push(wanted ? member->make_role(keyring, why) : pv::Own<pv::Role>()) ||
            (wanted && !roles.back()))
            return false;
    }
    for (pv::u32 i = 0; i < roles.size(); ++i)
        if (roles[i])
            _members[i]->replace_role(pv::moved(roles[i]));
    return true;
}

bool PathInfo::refresh(pv::NodeId node, pv::Text& why) {
    const pv::Guard<pv::SetupLock> guard(_lock);
    return rekey(*_keyring, why, node);
}

// The checks that configure() could not make without the paths.
bool PathInfo::place_members(pv::Keyring& keyring, pv::Text& why) {
    if (!keyring.has_keys_of(chars_of(_node)))
        return pv::fail(why, "the key file is that of ", keyring.owner(), ", not of ",
                        chars_of(_node));
    if (!check_scheme(keyring, "the key file", _scheme->name, why) || !read_weights(&keyring, why))
        return false;
    pv::Text problem;
    for (SchemeElement* const member : _members)
        if (!member->place(keyring, problem) || !member->check_links(problem))
            return pv::fail(why, chars_of(member->declaration()), ": ",
                            problem.size() ? problem.chars() : "out of memory");
    return true;
}

bool PathInfo::adopt(pv::Own<pv::Keyring> keyring, pv::Text& why) {
    if (keyring && (_keyring ? keyring->follows(*_keyring, why) : place_members(*keyring, why)) &&
        rekey(*keyring, why)) {
        if (!_keyring)
            warn_of_old_version(*keyring);
        _keyring = pv::moved(keyring);
        return true;
    }
    if (why.size() == 0)
        pv::out_of_memory(why);
    return pv::fail(why, _keyring ? " (the old keys stay in force)" : " (there are still no keys)");
}

bool PathInfo::take_keys(const String& text, pv::Text& why) {
    const bool taken =
        in_memory()
            ? pv::fail(why, "PATH makes its own keys; to write a key file, give NODE instead")
            : adopt(pv::Keyring::of_text(chars_of(text), why), why);
    if (pv::in_kernel) // /click would free its buffer as it is
        pv::wipe(const_cast<char*>(text.data()), text.length());
    return taken;
}

bool PathInfo::reload(const String& file, pv::Text& why) {
    if (in_memory())
        return pv::fail(why, "these keys come from no FILE; write to 'rotate' instead");
    const String path = file.empty() ? _file : file;
    if (path.empty())
        return pv::fail(why, "there is no FILE; write the key file itself to 'keys'");
    if (!adopt(pv::Keyring::of_file(path.c_str(), why), why))
        return false;
    _file = path;
    return true;
}

bool PathInfo::rotate(pv::Text& why) {
    if (!in_memory())
        return pv::fail(why, "run 'pathval-keygen --rotate', then write to ",
                        _file.empty() ? "'keys'" : "'reload'");
    _keyring->set_epoch(_keyring->epoch() + 1);
    if (rekey(*_keyring, why))
        return true;
    _keyring->set_epoch(_keyring->epoch() - 1);
    return false;
}

// What one element releases, the next may hold. An element whose flush loses packets waits until
// the others are empty, since they may hold what it is waiting for. Running traffic could keep this
// going for ever, so it stops after enough rounds to empty the longest chain.
template <class Elements>
static void flush_all(const Elements& elements, bool even_if_lossy) {
    const auto flush_those = [&](bool lossy) {
        bool flushed = false;
        for (RoleElement* const element : elements)
            if (element->flush_is_lossy() == lossy && element->held()) {
                element->flush();
                flushed = true;
            }
        return flushed;
    };
    for (int round = 0; round <= 4 * int(elements.size()); ++round)
        if (!flush_those(false) && !(even_if_lossy && flush_those(true)))
            return;
}

namespace {
enum InfoHandler { h_scheme, h_epoch, h_keys, h_reload, h_rotate, h_flush };
} // namespace

String PathInfo::read_handler(Element* element, void* which) {
    PathInfo& self = *static_cast<PathInfo*>(element);
    const pv::Guard<pv::SetupLock> guard(self._lock);
    if (reinterpret_cast<pv::usize>(which) == h_epoch)
        return String(self._keyring ? self._keyring->epoch() : 0);
    return self._scheme->name;
}

int PathInfo::write_handler(const String& text, Element* element, void* thunk, ErrorHandler* errh) {
    PathInfo& self = *static_cast<PathInfo*>(element);
    const auto which = reinterpret_cast<pv::usize>(thunk);
    if (which == h_flush) {
        flush_all(elements_of<RoleElement>(self.router(), "RoleElement"), true);
        return 0;
    }
    flush_all(self._members, false); // so that no batch outlasts its keys
    pv::Text why;
    const pv::Guard<pv::SetupLock> guard(self._lock);
    const bool done = which == h_keys     ? self.take_keys(text, why)
                      : which == h_reload ? self.reload(cp_unquote(text), why)
                                          : self.rotate(why);
    return done ? 0 : complain(errh, why);
}

void PathInfo::add_handlers() {
    add_read_handler("scheme", read_handler, h_scheme);
    add_read_handler("epoch", read_handler, h_epoch);
    add_write_handler("keys", write_handler, h_keys, long_writes);
    add_write_handler("reload", write_handler, h_reload);
    add_write_handler("rotate", write_handler, h_rotate, Handler::f_button);
    add_write_handler("flush", write_handler, h_flush, Handler::f_button);
}

CLICK_ENDDECLS
EXPORT_ELEMENT(PathInfo)
ELEMENT_MT_SAFE(PathInfo)
