// Turns a graph into live elements.
#include <click/router.hh>
#include <click/confparse.hh>
#include <click/error.hh>
#include "driver.hh"
#include "graph.hh"
#include <algorithm>
#include <climits>
#include <cstdlib>
#include <memory>

using namespace miniclick;

namespace {

Vector<Factory>& factories() {
    static Vector<Factory> all;
    return all;
}

/// How often each port is used, for one side of an element.
using PortUses = std::map<int, int>;

/// The number of ports that a range such as "1", "1-2", "1-" or "-" allows, nearest to those used.
int fit_ports(const String& range, const PortUses& uses) {
    int dash = range.find_left('-'), least = dash == 0 ? 0 : atoi(range.c_str()), most = least;
    if (dash >= 0)
        most = dash + 1 == range.length() ? INT_MAX : atoi(range.c_str() + dash + 1);
    return std::clamp(uses.empty() ? 0 : uses.rbegin()->first + 1, least, most);
}

void check_ports(const Element* element, const char* side, int count, const PortUses& uses,
                 ErrorHandler& errh) {
    String where = element->landmark(), what = element->declaration();
    int unused = 0;
    while (uses.count(unused))
        ++unused;
    if (auto beyond = uses.lower_bound(count); beyond != uses.end())
        errh.error("%s: %<%s%> has no %s %d", where.c_str(), what.c_str(), side, beyond->first);
    else if (unused < count)
        errh.error("%s: %<%s%> %s %d unused", where.c_str(), what.c_str(), side, unused);
}

/// Runs one step of an element's set-up, with a heading for whatever it reports.
template <typename Step>
bool attempt(const Element* element, const char* doing, Step step) {
    ErrorHandler errh(element->landmark() + ": While " + doing + " '" + element->declaration() +
                      "':");
    bool ok = step(&errh) >= 0;
    if (!ok && errh.nerrors() == 0)
        errh.error("unspecified error");
    return ok;
}

} // namespace

bool miniclick::export_element(Factory factory) {
    factories().push_back(factory);
    return true;
}

Factory miniclick::find_class(const String& name) {
    // Only an instance knows its class's name, and none may be made before main() starts.
    static std::map<String, Factory> by_name;
    if (by_name.empty())
        for (Factory factory : factories())
            by_name[std::unique_ptr<Element>(factory())->class_name()] = factory;
    return by_name.count(name) ? by_name.at(name) : nullptr;
}

Router::~Router() {
    for (auto i = _configure_order.rbegin(); i != _configure_order.rend(); ++i)
        _elements[*i]->cleanup({});
    for (Element* element : _elements)
        delete element;
}

Element* Element::hotswap_element() const {
    return _router->hotswap_router()->find(_name);
}

bool Router::initialize(const Graph& graph, Router* old) {
    _old = old;
    for (const Graph::Node& node : graph.elements) {
        Element* element = find_class(node.class_name)();
        element->_router = this;
        element->_name = node.name;
        element->_landmark = node.landmark;
        _configure_order.push_back(nelements());
        _elements.push_back(element);
    }
    std::stable_sort(_configure_order.begin(), _configure_order.end(), [&](int a, int b) {
        return _elements[a]->configure_phase() < _elements[b]->configure_phase();
    });
    if (!connect(graph) || !configure(graph))
        return false;

    for (Element* element : _elements)
        element->add_handlers();
    for (int index : _configure_order)
        if (Element* element = _elements[index]; !attempt(
                element, "initializing", [&](auto* errh) { return element->initialize(errh); }))
            return false;
    ErrorHandler errh;
    for (int index : _configure_order)
        if (Element* earlier = old ? _elements[index]->hotswap_element() : nullptr)
            _elements[index]->take_state(earlier, &errh);
    _old = nullptr;
    return true;
}

bool Router::connect(const Graph& graph) {
    Vector<PortUses> inputs(nelements()), outputs(nelements());
    for (const auto& [from, to] : graph.connections) {
        ++outputs[from.element][from.port];
        ++inputs[to.element][to.port];
    }
    ErrorHandler errh;
    for (int i = 0; i < nelements(); ++i) {
        Element* element = _elements[i];
        // Without a slash, the one range holds for both sides.
        String ranges = element->port_count();
        int slash = ranges.find_left('/');
        String output_range = ranges.substring(slash + 1);
        element->_ninputs = fit_ports(ranges.substring(0, slash), inputs[i]);
        int noutputs =
            output_range == "=" ? element->ninputs() : fit_ports(output_range, outputs[i]);
        check_ports(element, "input", element->ninputs(), inputs[i], errh);
        check_ports(element, "output", noutputs, outputs[i], errh);
        element->_outputs.resize(outputs[i].size());
        for (auto [port, uses] : outputs[i])
            if (uses > 1)
                errh.error("%s: illegal reuse of %<%s%> push output %d",
                           element->landmark().c_str(), element->declaration().c_str(), port);
    }
    if (errh.nerrors())
        return false;
    for (const auto& [from, to] : graph.connections)
        _elements[from.element]->_outputs[from.port] = {_elements[to.element], to.port};
    return true;
}

bool Router::configure(const Graph& graph) {
    bool all_ok = true;
    for (int index : _configure_order) {
        Element* element = _elements[index];
        Vector<String> conf;
        cp_argvec(graph.elements[index].config, conf);
        all_ok &= attempt(element, "configuring",
                          [&](auto* errh) { return element->configure(conf, errh); });
    }
    return all_ok;
}

Element* Router::find(const String& name, const Element* context) const {
    String scope = context ? context->name() : String();
    do {
        scope = scope.substring(0, std::max(scope.find_right('/'), 0));
        String full_name = scope ? scope + '/' + name : name;
        for (Element* element : _elements)
            if (element->_name == full_name)
                return element;
    } while (scope);
    return nullptr;
}

const Handler* Router::find_handler(const String& path, bool writing, const Element* caller) const {
    if (path == "hotconfig" && writing && hotconfig.write)
        return &hotconfig;
    int dot = path.find_left('.');
    Element* element = dot < 0 ? nullptr : find(path.substring(0, dot), caller);
    if (element) {
        const Handler& handler = element->_handlers[path.substring(dot + 1)];
        if (writing ? bool(handler.write) : bool(handler.read))
            return &handler;
    }
    click_chatter("%s: %<%s%> needs Click: miniclick has no such %s",
                  caller ? caller->landmark().c_str() : "-h", path.c_str(),
                  dot >= 0 && !element ? "element"
                  : writing            ? "write handler"
                                       : "read handler");
    return nullptr;
}
