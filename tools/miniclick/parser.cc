// A recursive-descent parser for the part of click(5) that miniclick runs.
#include "parser.hh"
#include "lexer.hh"
#include "registry.hh"
#include "text.hh"
#include <click/args.hh>
#include <algorithm>
#include <set>

namespace miniclick {
namespace {

constexpr int max_port = 65535;

class Parser {
  public:
    Parser(const String& text, const String& file) : _file(file), _tokens(tokenize(text, file)) {}

    std::list<Scope> parse_file() {
        _scope = &_scopes.emplace_back();
        statements();
        if (peek().kind != Token::end)
            unexpected("a statement");
        return std::move(_scopes);
    }

  private:
    /// An element with the ports written on either side of it.
    struct Use {
        int input, element, output;
    };

    const Token& peek(int ahead = 0) const {
        return _tokens[std::min(_next + ahead, _tokens.size() - 1)];
    }
    bool accept(const char* spelling) {
        bool found = peek().is(spelling);
        _next += found;
        return found;
    }
    void expect(const char* spelling) {
        if (!accept(spelling))
            unexpected("'" + String(spelling) + "'");
    }
    String expect(Token::Kind kind, const char* description) {
        if (peek().kind != kind)
            unexpected(description);
        return _tokens[_next++].text;
    }

    [[noreturn]] void fail(int line, const String& cause) const {
        throw ConfigError(_file, line, cause);
    }
    [[noreturn]] void unexpected(const String& wanted) const {
        const Token& token = peek();
        if (token.is("=>") || token.is("||") || token.is("...") || token.is("#"))
            fail(token.line, "'" + token.text + "' needs Click");
        String found = token.kind == Token::end      ? "the end of the file"
                       : token.kind == Token::config ? "'('"
                                                     : "'" + token.text + "'";
        fail(token.line, "syntax error near " + found + ": expected " + wanted);
    }

    void statements() {
        while (peek().kind != Token::end && !peek().is("}")) {
            if (accept("require"))
                requirements();
            else if (accept("define"))
                definitions();
            else if (accept("elementclass"))
                class_definition();
            else if (!accept(";") && !declaration_list())
                connections();
        }
    }

    Vector<String> argument_list() {
        Vector<String> arguments;
        cp_argvec(expect(Token::config, "'('"), arguments);
        return arguments;
    }

    void requirements() {
        int line = peek().line;
        for (const String& requirement : argument_list()) {
            String name = requirement;
            if (cp_shift_spacevec(name) != "package")
                name = requirement;
            if (cp_unquote(name) != "pathval")
                fail(line, "require(" + requirement + ") needs Click");
        }
    }

    void definitions() {
        int line = peek().line;
        for (String value : argument_list()) {
            String word = cp_shift_spacevec(value), name = word.substring(1);
            if (word[0] != '$' || !name || !std::all_of(name.begin(), name.end(), is_word))
                fail(line, "bad 'define' declaration: expected '$NAME value'");
            if (!_defined.emplace(_scope, name).second)
                fail(line, "parameter '" + word + "' multiply defined");
            _scope->definitions.push_back({name, value});
        }
    }

    void class_definition() {
        String name = expect(Token::word, "a class name");
        Class type = element_class();
        if (type.body)
            type.name = name;
        _scope->classes[name] = type;
    }

    std::optional<Class> visible_class(const String& name) const {
        for (const Scope* scope = _scope; scope; scope = scope->parent)
            if (scope->classes.count(name))
                return scope->classes.at(name);
        return find_class(name) ? std::optional(Class{name}) : std::nullopt;
    }

    Class element_class() {
        if (peek().is("{"))
            return {"", compound()};
        int line = peek().line;
        String name = expect(Token::word, "an element class");
        if (std::optional<Class> type = visible_class(name))
            return *type;
        if (!is_upper(name[0]) && peek().kind != Token::config)
            fail(line, "undeclared element '" + name + "'");
        fail(line, name + " needs Click: miniclick has no such element class");
    }

    const Scope* compound() {
        if (++_depth > max_depth)
            fail(peek().line, "compounds are nested too deeply");
        expect("{");
        Scope *outer = _scope, *body = &_scopes.emplace_back();
        body->parent = outer;
        _scope = body;
        for (const char* name : {"input", "output"})
            declare(name, {}, "", peek().line);
        parameters();
        statements();
        expect("}");
        _scope = outer;
        --_depth;
        return body;
    }

    void parameters() {
        if (peek().kind != Token::variable &&
            (peek().kind != Token::word || peek(1).kind != Token::variable)) {
            accept("|");
            return;
        }
        do {
            String keyword = peek().kind == Token::word ? _tokens[_next++].text : String();
            _scope->parameters.push_back({keyword, expect(Token::variable, "a $parameter")});
            if (peek().is("="))
                fail(peek().line, "a parameter's default value needs Click");
        } while (accept(","));
        expect("|");
    }

    String optional_config() {
        return peek().kind == Token::config ? cp_uncomment(_tokens[_next++].text) : String();
    }

    int declare(const String& name, const Class& type, const String& config, int line) {
        if (std::all_of(name.begin(), name.end(), is_digit))
            fail(line, "element name '" + name + "' has all-digit component");
        int index = _scope->elements.size();
        if (!_scope->element_named.emplace(name, index).second)
            fail(line, "redeclaration of element '" + name + "'");
        _scope->elements.push_back({name, type, config, line});
        return index;
    }

    /// Parses "a, b :: Class(config)" if that is the whole statement.
    bool declaration_list() {
        int start = _next, last = 0;
        while (peek(last).kind == Token::word && peek(last + 1).is(","))
            last += 2;
        if (last == 0 || peek(last).kind != Token::word || !peek(last + 1).is("::"))
            return false;
        // In a connection, the declaration would apply to the last name only.
        int after = last + 2;
        for (int depth = 0; peek(after).kind != Token::end;) {
            depth += peek(after).is("{") - peek(after).is("}");
            if (++after; depth <= 0)
                break;
        }
        after += peek(after).kind == Token::config;
        if (peek(after).is("->") || peek(after).is("[") || peek(after).is(","))
            return false;

        _next += last + 2;
        Class type = element_class();
        String config = optional_config();
        for (int i = start; i <= start + last; i += 2)
            declare(_tokens[i].text, type, config, _tokens[i].line);
        return true;
    }

    String anonymous_name(const Class& type) {
        int& number = _scope->last_anonymous;
        number = std::max(number, _scope->elements.size() - (_scope->parent ? 2 : 0));
        for (;;)
            if (String name = type.name + '@' + String(++number);
                !_scope->element_named.count(name))
                return name;
    }

    int element() {
        const Token& first = peek();
        if (first.kind == Token::config)
            fail(first.line, "an element group in parentheses needs Click");
        if (first.kind != Token::word && !first.is("{"))
            unexpected("an element");
        String name;
        if (first.kind == Token::word && peek(1).is("::")) {
            name = first.text;
            _next += 2;
        } else if (first.kind == Token::word && _scope->element_named.count(first.text)) {
            ++_next;
            return _scope->element_named.at(first.text);
        }
        Class type = element_class();
        return declare(name ? name : anonymous_name(type), type, optional_config(), first.line);
    }

    int optional_port() {
        if (!accept("["))
            return 0;
        int line = peek().line, port = 0;
        if (!IntArg::parse(expect(Token::word, "a port number"), port) || port > max_port)
            fail(line, "syntax error: expected a port number up to " + String(max_port));
        if (peek().is(",") || peek().is("-"))
            fail(line, "a list of ports needs Click");
        expect("]");
        return port;
    }

    Vector<Use> element_list() {
        Vector<Use> uses;
        do {
            if (_scope->parent && (peek().is("->") || peek().is("}") || peek().is(";")))
                fail(peek().line, "leaving out 'input' or 'output' needs Click");
            uses.push_back({optional_port(), element(), optional_port()});
        } while (accept(","));
        return uses;
    }

    void connections() {
        Vector<Use> left = element_list();
        for (int line = peek().line; accept("->"); line = peek().line) {
            Vector<Use> right = element_list();
            if (left.size() > 1 && right.size() > 1)
                fail(line, "syntax error: many-to-many connections require '=>'");
            for (const Use& from : left)
                for (const Use& to : right)
                    connect(from, to, line);
            left = right;
        }
    }

    void connect(const Use& from, const Use& to, int line) {
        if (_scope->parent && (from.element == Scope::output || to.element == Scope::input))
            fail(line, "packets can only come from 'input' and go to 'output'");
        _scope->connections.push_back({{from.element, from.output}, {to.element, to.input}});
    }

    String _file;
    Vector<Token> _tokens;
    int _next = 0;
    std::list<Scope> _scopes;
    Scope* _scope = nullptr;
    std::set<std::pair<const Scope*, String>> _defined;
    int _depth = 0;
};

} // namespace

std::list<Scope> parse(const String& text, const String& file) {
    return Parser(text, file).parse_file();
}

} // namespace miniclick
