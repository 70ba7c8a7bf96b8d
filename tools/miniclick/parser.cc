// A recursive-descent parser for the part of click(5) that miniclick runs.
#include "parser.hh"
#include "lexer.hh"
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
        for (const char* symbol : {"=>", "||", "...", "#", "=", "-"})
            if (token.is(symbol))
                fail(token.line, "'" + token.text + "' needs Click");
        if (token.is(","))
            fail(token.line, "a list of elements or ports needs Click");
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
            else if (!accept(";"))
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
        if (_scope->parent)
            fail(line, "'define' inside a compound needs Click");
        for (String value : argument_list()) {
            String word = cp_shift_spacevec(value), name = word.substring(1);
            if (word[0] != '$' || !name || !std::all_of(name.begin(), name.end(), is_word))
                fail(line, "bad 'define' declaration: expected '$NAME value'");
            if (!_defined.insert(name).second)
                fail(line, "parameter '" + word + "' multiply defined");
            _scope->definitions.push_back({name, value, line});
        }
    }

    void class_definition() {
        String name = expect(Token::word, "a class name");
        if (peek().kind == Token::word)
            fail(peek().line, "a second name for a class needs Click");
        const Scope* body = compound();
        _scope->classes[name] = body;
    }

    Class element_class() {
        if (peek().is("{"))
            return {"", compound()};
        int line = peek().line;
        String name = expect(Token::word, "an element");
        for (const Scope* scope = _scope; scope; scope = scope->parent)
            if (scope->classes.count(name))
                return {name, scope->classes.at(name)};
        if (find_class(name))
            return {name};
        if (peek().is(","))
            unexpected("'::'");
        if (!isupper(name[0]) && peek().kind != Token::config)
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
        bool any = peek().kind == Token::variable || peek(1).kind == Token::variable;
        while (any && (_scope->parameters.empty() || accept(","))) {
            if (peek().kind == Token::word)
                fail(peek().line, "the keyword parameter " + peek().text + " needs Click");
            _scope->parameters.push_back(expect(Token::variable, "a $parameter"));
        }
        if (!accept("|") && any)
            unexpected("'|'");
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
        if (_scope->parent && (first.is("->") || first.is("}") || first.is(";")))
            fail(first.line, "leaving out 'input' or 'output' needs Click");
        String name;
        if (first.kind == Token::word && peek(1).is("::")) {
            name = first.text;
            _next += 2;
        } else if (first.kind == Token::word && _scope->element_named.count(first.text)) {
            ++_next;
            return _scope->element_named.at(first.text);
        }
        Class type = element_class();
        String config = peek().kind == Token::config ? cp_uncomment(_tokens[_next++].text) : "";
        return declare(name ? name : anonymous_name(type), type, config, first.line);
    }

    int optional_port() {
        if (!accept("["))
            return 0;
        int line = peek().line, port = 0;
        if (!IntArg::parse(expect(Token::word, "a port number"), port) || port > max_port)
            fail(line, "syntax error: expected a port number up to " + String(max_port));
        expect("]");
        return port;
    }

    void connections() {
        optional_port();
        Endpoint from{element(), optional_port()};
        for (int line = peek().line; accept("->"); line = peek().line) {
            int input = optional_port(), to = element();
            if (_scope->parent && (from.element == Scope::output || to == Scope::input))
                fail(line, "packets can only come from 'input' and go to 'output'");
            _scope->connections.push_back({from, {to, input}});
            from = {to, optional_port()};
        }
    }

    String _file;
    Vector<Token> _tokens;
    int _next = 0;
    std::list<Scope> _scopes;
    Scope* _scope = nullptr;
    std::set<String> _defined;
    int _depth = 0;
};

} // namespace

std::list<Scope> parse(const String& text, const String& file) {
    return Parser(text, file).parse_file();
}

} // namespace miniclick
