// Expands compounds and variables.
#include "graph.hh"
#include "parser.hh"
#include "text.hh"
#include <algorithm>
#include <set>

namespace miniclick {
namespace {

/// A short file can expand exponentially, so expansion has a budget, counted roughly in bytes.
constexpr int64_t expansion_budget = 64 << 20;
constexpr int item_cost = 128;

/// The variables of one instance of a scope, inside those of the scope where it was written.
struct Environment {
    const Scope* scope;
    const Environment* outer;
    Variables variables;
};

/// The nodes that receive for and send for an element. A compound has two tunnels for this,
/// which are numbered below zero and pass each port on.
struct Ends {
    int in, out;
};

class Flattener {
  public:
    explicit Flattener(String file) : _file(std::move(file)) {}

    Graph flatten(const Scope& top, Variables variables) {
        Environment globals{&top, nullptr, std::move(variables)};
        for (const auto& [variable, value, line] : top.definitions) {
            _line = line;
            globals.variables.emplace(variable, expand(value, globals));
        }
        instantiate(globals, "", {}, 0);
        check_tunnels();
        for (const auto& [from, targets] : _links)
            if (from.element >= 0)
                follow_tunnels(from, targets);
        return std::move(_graph);
    }

  private:
    struct Tunnel {
        String compound;
        const char* side;
        int line;
    };

    [[noreturn]] void fail(const String& cause) const { throw ConfigError(_file, _line, cause); }

    void spend(int64_t cost) {
        if ((_budget -= cost) < 0)
            fail("the configuration is too large once expanded");
    }

    String expand(const String& text, const Environment& environment) {
        spend(text.length());
        return substitute(text, [&](const String& name) -> std::optional<String> {
            if (name[0] != '(' && !std::all_of(name.begin(), name.end(), is_word))
                fail("'${" + name + "}' needs Click");
            for (const Environment* e = &environment; e; e = e->outer) {
                if (auto found = e->variables.find(name); found != e->variables.end()) {
                    spend(found->second.length());
                    return found->second;
                }
            }
            return std::nullopt;
        });
    }

    /// Gives each of a compound's parameters its argument.
    Variables bind(const Declaration& element, const String& config) {
        Vector<String> arguments;
        cp_argvec(config, arguments);
        const Vector<String>& parameters = element.type.body->parameters;
        if (arguments.size() != parameters.size())
            fail("no match for '" + element.name + " :: " + element.type.name + "': it takes " +
                 String(parameters.size()) + " argument(s)");
        Variables bound;
        for (int i = 0; i < parameters.size(); ++i) {
            spend(item_cost + parameters[i].length());
            bound[parameters[i]] = arguments[i];
        }
        return bound;
    }

    Ends instantiate_compound(const Declaration& element, const Environment& caller,
                              const String& name, int depth) {
        if (depth > max_depth)
            fail("compounds are nested too deeply");
        const Scope* body = element.type.body;
        Environment inner{body, &caller, bind(element, expand(element.config, caller))};
        while (inner.outer->scope != body->parent)
            inner.outer = inner.outer->outer;
        _tunnels.push_back({name, "input", _line});
        _tunnels.push_back({name, "output", _line});
        Ends tunnels{1 - _tunnels.size(), -_tunnels.size()};
        instantiate(inner, name + '/', {{tunnels.in, tunnels.in}, {tunnels.out, tunnels.out}},
                    depth);
        return tunnels;
    }

    /// `ends` starts with those of a compound's input and output.
    void instantiate(const Environment& environment, const String& prefix, Vector<Ends> ends,
                     int depth) {
        const Scope& scope = *environment.scope;
        int first = ends.size();
        ends.resize(scope.elements.size());
        // As in Click, a scope's own elements come before those of its compounds.
        for (bool compounds : {false, true}) {
            for (int i = first; i < scope.elements.size(); ++i) {
                const Declaration& element = scope.elements[i];
                if (compounds != (element.type.body != nullptr))
                    continue;
                String name = prefix + element.name;
                _line = element.line;
                spend(item_cost + name.length());
                ends[i] = compounds ? instantiate_compound(element, environment, name, depth + 1)
                                    : add_element(element, environment, name);
            }
        }
        for (const auto& [from, to] : scope.connections) {
            spend(item_cost);
            _links[{ends[from.element].out, from.port}].insert({ends[to.element].in, to.port});
        }
    }

    Ends add_element(const Declaration& element, const Environment& environment,
                     const String& name) {
        int index = _graph.elements.size();
        _graph.elements.push_back({name, element.type.name, expand(element.config, environment),
                                   _file + ':' + String(_line)});
        return {index, index};
    }

    /// Each port of a compound must be connected both inside and outside.
    void check_tunnels() {
        std::set<Endpoint> entered;
        for (const auto& link : _links)
            entered.insert(link.second.begin(), link.second.end());
        auto check = [&](Endpoint end) {
            if (end.element >= 0)
                return;
            const Tunnel& tunnel = _tunnels[-1 - end.element];
            for (int port : {end.port, std::max(end.port - 1, 0)}) {
                if (entered.count({end.element, port}) && _links.count({end.element, port}))
                    continue;
                _line = tunnel.line;
                fail("'" + tunnel.compound + "' " + tunnel.side + ' ' + String(port) +
                     " unused, inside or outside the compound");
            }
        };
        for (Endpoint end : entered)
            check(end);
        for (const auto& link : _links)
            check(link.first);
    }

    void follow_tunnels(Endpoint from, std::set<Endpoint> seen) {
        Vector<Endpoint> pending(seen.begin(), seen.end());
        while (!pending.empty()) {
            Endpoint to = pending.back();
            pending.pop_back();
            if (to.element >= 0) {
                _graph.connections.push_back({from, to});
                continue;
            }
            for (Endpoint next : _links.at(to)) {
                spend(item_cost);
                if (seen.insert(next).second)
                    pending.push_back(next);
            }
        }
    }

    String _file;
    int _line = 1;
    int64_t _budget = expansion_budget;
    Graph _graph;
    Vector<Tunnel> _tunnels;
    std::map<Endpoint, std::set<Endpoint>> _links;
};

} // namespace

Graph read_graph(const String& text, const String& file, const Variables& overrides) {
    return Flattener(file).flatten(parse(text, file).front(), overrides);
}

} // namespace miniclick
