#include <click/config.h>
#include "elements/common/schemeelement.hh"
#include "elements/common/choicearg.hh"
#include "elements/common/pathinfo.hh"
#include "lib/core/keyless.hh"
CLICK_DECLS

namespace {

struct MaxAgeArg {
    static bool parse(const String& text, uint32_t& result, const ArgContext& context) {
        if (!chars_of(text).is("off"))
            return SecondsArg(3).parse(text, result, context);
        result = pv::Freshness::off;
        return true;
    }
};

// "-" stands for a neighbour that is on none of the node's paths. Without keys there are no paths
// yet, so every name is taken for one.
bool resolve(const String& list, const pv::Topology& topology, pv::Array<pv::NodeId>& nodes,
             pv::Text& why) {
    const String unquoted = cp_unquote(list);
    pv::Chars names = chars_of(unquoted);
    pv::Array<pv::NodeId> found;
    for (pv::Chars name = names.take_word(); !name.empty(); name = names.take_word()) {
        const bool unknown = name == "-" || topology.paths().empty();
        const pv::NodeId node = unknown ? pv::nobody : topology.require_node(name, why);
        if (why.size() || !found.push(node))
            return false;
    }
    nodes = pv::moved(found);
    return true;
}

} // namespace

void* SchemeElement::cast(const char* name) {
    return pv::Chars(name) == "SchemeElement" ? this : RoleElement::cast(name);
}

void SchemeElement::read_freshness(Args& args) {
    args.read("MAX_AGE", MaxAgeArg(), _options.freshness.max_age)
        .read("SKEW", SecondsArg(3), _options.freshness.skew)
        .read("WINDOW", _options.window);
}

void SchemeElement::read_receiver_options(Args& args) {
    read_freshness(args);
    args.read("FROM", AnyArg(), _from)
        .read("PAYLOAD", ChoiceArg{"always adaptive never", 1}, _options.payload)
        .read("CAPACITY", _options.capacity)
        .read("ENFORCE", _enforces);
}

int SchemeElement::configure(Vector<String>& conf, ErrorHandler* errh) {
    Args args(conf, this, errh);
    args.read_mp("NODE", StringArg(), _node_name)
        .read("INFO", ElementCastArg("PathInfo"), _info)
        .read("TIMEOUT", SecondsArg(6), _options.timeout_us)
        .read("VERBOSE", _verbose);
    read_options(args);
    if (args.complete() < 0)
        return -1;
    _options.sets_up_keys = sets_up_keys();
    _options.outputs = noutputs();
    _options.threads = thread_count();
    _timeout_us = _options.timeout_us;

    pv::Text why;
    if (!check_ranges(why) || !find_info(why) || !check_family(why) ||
        !(_info->keyring() ? start_with_keys(why) : start_without_keys(why)) ||
        !_info->enrol(*this))
        return complain(errh, why);
    _scheme_code = _info->scheme().code;
    _clock_offset = _info->clock_offset();
    return 0;
}

bool SchemeElement::start_with_keys(pv::Text& why) {
    if ((is_agent() && !_info->add_agent(_node_name, why)) || !place(*_info->keyring(), why) ||
        !(_role = make_role(*_info->keyring(), why)))
        return false;
    pass_on_advice();
    return true;
}

bool SchemeElement::start_without_keys(pv::Text& why) {
    if (!_info->serves(_node_name))
        return pv::fail(why, chars_of(_info->declaration()), " is for the keys of ",
                        chars_of(_info->node()), "; ", pv::Quoted{chars_of(_node_name)},
                        " needs a PathInfo of its own");
    return find_neighbours(pv::Topology(), why) &&
           (_role = pv::make_keyless_role(_info->scheme(), duty(), _info->tuning(), _options, why));
}

bool SchemeElement::place(pv::Keyring& keyring, pv::Text& why) {
    const pv::Topology& topology = keyring.topology();
    return (_node = topology.require_node(chars_of(_node_name), why)) != pv::nobody &&
           keyring.keys_of(_node, why) && check_duty(topology, why) &&
           (!is_agent() || keyring.in_memory() || keyring.add_agent(chars_of(_node_name), why)) &&
           find_neighbours(topology, why);
}

bool SchemeElement::find_neighbours(const pv::Topology& topology, pv::Text& why) {
    const pv::Guard<Pause> paused(_pause);
    _options.links_checked = false;
    if (!resolve(_from, topology, _options.from, why) ||
        !resolve(_to, topology, _options.to, why) || !check_ports(topology, why))
        return false;
    for (const pv::Own<Worker>& worker : _workers)
        while (int(worker->drops_by_input.size()) < neighbours())
            if (!worker->drops_by_input.push(0))
                return false;
    _input_names.clear();
    for (const pv::NodeId neighbour : _options.from)
        _input_names.push_back(string_of(topology.name_of(neighbour)));
    return true;
}

void SchemeElement::pass_on_advice() const {
    pv::Text advice;
    _role->advise(advice);
    if (advice.size())
        warn(*this, advice);
}

Vector<SchemeElement*> SchemeElement::elements_of_node() const {
    Vector<SchemeElement*> found;
    for (SchemeElement* const other : elements_of<SchemeElement>(router(), "SchemeElement"))
        if (other->_info == _info && other->_node_name == _node_name)
            found.push_back(other);
    return found;
}

bool SchemeElement::check_links(pv::Text& why) const {
    bool checked = !_options.links_checked;
    for (const SchemeElement* other : elements_of_node())
        checked |= other->duty() == pv::Duty::aggregator;
    return checked || pv::fail(why, "this node has several predecessors; put its aggregating "
                                    "element in front, with FROM");
}

int SchemeElement::initialize(ErrorHandler* errh) {
    for (const SchemeElement* other : elements_of_node())
        _enforces &= other->_enforces || duty() != pv::Duty::aggregator;
    pv::Text why;
    return check_links(why) ? RoleElement::initialize(errh) : complain(errh, why);
}

// Anonymous elements change their names when a configuration is edited, so this goes by the node.
Element* SchemeElement::hotswap_element() const {
    const Router* const old_router = router()->hotswap_router();
    SchemeElement* found = nullptr;
    for (SchemeElement* const old : old_router
                                        ? elements_of<SchemeElement>(old_router, "SchemeElement")
                                        : Vector<SchemeElement*>())
        if (old->_role && pv::Chars(old->class_name()) == class_name() && old->_node == _node &&
            old->_info->states().same_as(_info->states()) && (!found || old->name() == name()))
            found = old;
    return found;
}

bool SchemeElement::forgive(pv::Datagram& packet) const {
    if (!_enforces && duty() == pv::Duty::destination)
        pv::remove_header_if_any(packet, _scheme_code);
    return !_enforces;
}

void SchemeElement::share_keys() {
    pv::Text why;
    if (!_info->refresh(_node, why))
        warn(*this, why);
}

bool SchemeElement::check_ranges(pv::Text& why) const {
    const pv::Freshness& freshness = _options.freshness;
    if ((freshness.max_age > pv::Freshness::longest && freshness.max_age != pv::Freshness::off) ||
        freshness.skew > pv::Freshness::longest)
        return pv::fail(why,
                        "MAX_AGE and SKEW can be 24 hours at most; 'MAX_AGE off' takes any age");
    if (_options.window < 1 || _options.window > pv::Options::largest_window)
        return pv::fail(why, "WINDOW must be from 1 to ", pv::Options::largest_window);
    if (_options.capacity > pv::Options::largest_capacity)
        return pv::fail(why, "CAPACITY can be ", pv::Options::largest_capacity, " at most");
    return (_options.sessions > 0 && _options.timeout_us > 0) ||
           pv::fail(why, "SESSIONS and TIMEOUT must be above 0");
}

// Without INFO: the only PathInfo, or the only one that has this node's keys.
bool SchemeElement::find_info(pv::Text& why) {
    if (!_info) {
        int infos = 0, owners = 0;
        for (PathInfo* const info : elements_of<PathInfo>(router(), "PathInfo")) {
            const bool owner = !info->configured() || info->serves(_node_name);
            if (owner || !_info)
                _info = info;
            ++infos;
            owners += owner;
        }
        if (infos == 0)
            return pv::fail(why, "there is no PathInfo; add one, as in PathInfo(PATH s r1 r2 d)");
        if (infos > 1 && owners != 1)
            return pv::fail(why, owners, " of the PathInfo elements have the keys of ",
                            pv::Quoted{chars_of(_node_name)},
                            "; check the name, or pick one with INFO");
    }
    return _info->configured() ||
           pv::fail(why, "mend the error in ", chars_of(_info->declaration()), " first");
}

bool SchemeElement::check_family(pv::Text& why) const {
    return !family() || pv::Chars(family()) == _info->scheme().family ||
           pv::fail(why, class_name(), " runs the '", family(), "' schemes, not '",
                    _info->scheme().name,
                    "'; change SCHEME, or use PathSource, PathRouter and PathDestination");
}

bool SchemeElement::check_duty(const pv::Topology& topology, pv::Text& why) const {
    for (const pv::Path& path : topology.paths())
        if (pv::serves(path, _node, duty()))
            return true;
    const char* const position = duty() == pv::Duty::source        ? "the first node"
                                 : duty() == pv::Duty::destination ? "the last node"
                                 : duty() == pv::Duty::aggregator  ? "a later node"
                                                                   : "an inner node";
    return pv::fail(why, topology.name_of(_node), " is not ", position,
                    " of any path; check the name, or add a PATH or DUPLEX true");
}

bool SchemeElement::check_inputs(const pv::Topology& topology, pv::Text& why) {
    pv::Array<pv::NodeId>& from = _options.from;
    if (from.empty() && topology.paths().empty() && !from.push(pv::nobody)) // the keys will say
        return false;
    if (from.empty()) {
        for (const pv::Path& path : topology.paths()) {
            if (!pv::serves(path, _node, duty()))
                continue;
            const pv::NodeId previous = path.nodes[path.nodes.index_of(_node) - 1];
            if (!from.contains(previous) && !from.push(previous))
                return false;
        }
        if (from.size() > 1 && _options.aggregated && ninputs() == 1)
            return _options.links_checked = true;
        if (from.size() > 1)
            return pv::fail(
                why, topology.name_of(_node),
                " has several predecessors; give each an input, and name them in order, "
                "as in FROM ",
                topology.names_of(from.span()));
    }
    return from.size() == unsigned(ninputs()) ||
           pv::fail(why, ninputs(), " input(s) are connected for ", from.size(),
                    " neighbour(s); FROM must name the node behind each input");
}

pv::Own<pv::Role> SchemeElement::make_role(pv::Keyring& keyring, pv::Text& why) {
    const pv::NodeKeys* const keys = keyring.keys_of(_node, why);
    pv::NodeState* const state = _info->states().of(_node);
    if (!keys || !state)
        return {};
    const pv::Scheme& scheme = keyring.scheme();
    return scheme.make({scheme, duty(), *keys, _info->tuning(), _options, *state, why});
}

void SchemeElement::replace_role(pv::Own<pv::Role> role) {
    role->upkeep(now());
    pv::Own<pv::Role> old; // freed once traffic runs again
    const pv::Guard<Pause> paused(_pause);
    if (_info->keyring())
        role->inherit(*_role);
    old = pv::moved(_role);
    _role = pv::moved(role);
    if (!_info->keyring())
        pass_on_advice();
}

String SchemeElement::drops_by_hop() {
    const pv::Guard<Pause> paused(_pause);
    pv::Text text;
    for (int input = 0; input < _input_names.size(); ++input) {
        pv::u64 drops = 0;
        for (const pv::Own<Worker>& worker : _workers)
            drops += worker->drops_by_input[input];
        text << drops << "\t" << chars_of(_input_names[input]) << "\n";
    }
    return string_of(text.chars());
}

bool SchemeElement::command(pv::Chars name, pv::Text& why) {
    const pv::Guard<pv::SetupLock> guard(_info->lock());
    if (!_info->keyring())
        return pv::fail(why, "there are no keys yet; write the key file to ",
                        chars_of(_info->name()), ".keys");
    const pv::Guard<Pause> paused(_pause);
    return _role->command(name, *_info->keyring(), why);
}

int SchemeElement::write_command(const String&, Element* element, void* index, ErrorHandler* errh) {
    SchemeElement& self = *static_cast<SchemeElement*>(element);
    pv::Text why;
    return self.command(self._commands.word(reinterpret_cast<pv::usize>(index)), why)
               ? 0
               : complain(errh, why);
}

String SchemeElement::report(pv::Chars name) {
    pv::Text why;
    for (pv::Chars names = _commands; !names.empty();)
        if (names.take_word() == name && !command(name, why))
            warn(*this, why);
    return RoleElement::report(name);
}

void SchemeElement::add_handlers() {
    RoleElement::add_handlers();
    _commands = _role->commands();
    for (int i = 0; !_commands.word(i).empty(); ++i)
        add_write_handler(string_of(_commands.word(i)), write_command, i, Handler::f_button);
    if (!_input_names.empty())
        add_read_handler(
            "drops_by_hop",
            [](Element* e, void*) { return static_cast<SchemeElement*>(e)->drops_by_hop(); }, 0);
    if (duty() == pv::Duty::source && !sets_up_keys())
        add_read_handler(
            "overhead",
            [](Element* e, void*) {
                SchemeElement& self = *static_cast<SchemeElement*>(e);
                const pv::Guard<Pause> paused(self._pause);
                return String(self._role->overhead());
            },
            0);
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(SchemeElement)
