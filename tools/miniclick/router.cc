// Turns a graph into live elements.
#include <click/router.hh>
#include <click/confparse.hh>
#include <click/error.hh>
#include "driver.hh"
#include "graph.hh"
#include "wiring.hh"
#include <algorithm>
#include <memory>

using namespace miniclick;

namespace {

Vector<Factory>& factories() {
    static Vector<Factory> all;
    return all;
}

/// Runs one step of an element's set-up, with a heading for whatever it reports.
template <typename Step>
bool attempt(const Element* element, const char* doing, Step step) {
    ErrorHandler errh(element->landmark() + ": While " + doing + " '" + element->declaration() +
                      "':");
    if (step(&errh) >= 0)
        return true;
    if (errh.nerrors() == 0)
        errh.error("unspecified error");
    return false;
}

/// Gives "a/b" for "a/b/c", and an empty string for a name outside any compound.
String enclosing_compound(const String& name) {
    const int slash = name.find_right('/');
    if (slash < 0)
        return {};
    return name.substring(0, slash);
}

void report_missing(const String& path, const char* what, const Element* caller) {
    const String where = caller ? caller->landmark() : "-h";
    click_chatter("%s: %<%s%> needs Click: miniclick has no such %s", where.c_str(), path.c_str(),
                  what);
}

} // namespace

bool miniclick::export_element(Factory factory) {
    factories().push_back(factory);
    return true;
}

Factory miniclick::find_class(const String& name) {
    // Only an instance knows its class's name, and none may be made before main() starts.
    static std::map<String, Factory> by_name;
    if (by_name.empty()) {
        for (Factory factory : factories()) {
            const std::unique_ptr<Element> instance(factory());
            by_name[instance->class_name()] = factory;
        }
    }
    const auto found = by_name.find(name);
    if (found == by_name.end())
        return nullptr;
    return found->second;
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
    create_elements(graph);
    if (!Wiring(_elements, graph.connections).connect())
        return false;
    if (!configure_elements(graph))
        return false;
    for (Element* element : _elements)
        element->add_handlers();
    if (!initialize_elements())
        return false;
    if (old)
        take_old_state();
    _old = nullptr;
    return true;
}

void Router::create_elements(const Graph& graph) {
    for (const Graph::Node& node : graph.elements) {
        const Factory make_element = find_class(node.class_name);
        Element* element = make_element();
        element->_router = this;
        element->_name = node.name;
        element->_landmark = node.landmark;
        _configure_order.push_back(nelements());
        _elements.push_back(element);
        _element_named.emplace(node.name, element);
    }
    std::stable_sort(_configure_order.begin(), _configure_order.end(), [&](int a, int b) {
        return _elements[a]->configure_phase() < _elements[b]->configure_phase();
    });
}

/// Goes on after an error, so that one run reports the mistakes of all elements.
bool Router::configure_elements(const Graph& graph) {
    bool all_ok = true;
    for (int index : _configure_order) {
        Element* element = _elements[index];
        Vector<String> conf;
        cp_argvec(graph.elements[index].config, conf);
        auto configure = [&](ErrorHandler* errh) { return element->configure(conf, errh); };
        if (!attempt(element, "configuring", configure))
            all_ok = false;
    }
    return all_ok;
}

bool Router::initialize_elements() {
    for (int index : _configure_order) {
        Element* element = _elements[index];
        auto initialize = [&](ErrorHandler* errh) { return element->initialize(errh); };
        if (!attempt(element, "initializing", initialize))
            return false;
    }
    return true;
}

void Router::take_old_state() {
    ErrorHandler errh;
    for (int index : _configure_order) {
        Element* element = _elements[index];
        Element* earlier = element->hotswap_element();
        if (earlier)
            element->take_state(earlier, &errh);
    }
}

Element* Router::find_by_full_name(const String& name) const {
    const auto found = _element_named.find(name);
    if (found == _element_named.end())
        return nullptr;
    return found->second;
}

void Router::please_stop_driver() {
    driver.request_stop();
}

void* Router::attachment(const String& name) const {
    const auto found = _attachments.find(name);
    if (found == _attachments.end())
        return nullptr;
    return found->second;
}

Element* Router::find(const String& name, const Element* context) const {
    String compound = context ? enclosing_compound(context->name()) : String();
    while (!compound.empty()) {
        Element* element = find_by_full_name(compound + '/' + name);
        if (element)
            return element;
        compound = enclosing_compound(compound);
    }
    return find_by_full_name(name);
}

const Handler* Router::find_handler(const String& path, Access access,
                                    const Element* caller) const {
    if (path == "hotconfig" && access == Access::write && hotconfig.write)
        return &hotconfig;
    const char* kind = access == Access::write ? "write handler" : "read handler";
    const int dot = path.find_left('.');
    if (dot < 0) {
        report_missing(path, kind, caller);
        return nullptr;
    }
    Element* element = find(path.substring(0, dot), caller);
    if (!element) {
        report_missing(path, "element", caller);
        return nullptr;
    }
    const Handler& handler = element->_handlers[path.substring(dot + 1)];
    if (access == Access::read && handler.read)
        return &handler;
    if (access == Access::write && handler.write)
        return &handler;
    report_missing(path, kind, caller);
    return nullptr;
}
