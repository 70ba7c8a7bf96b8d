#include "text.hh"
#include <algorithm>
#include <cstring>
#include <utility>

namespace miniclick {
namespace {

/// -1 if `c` is no hexadecimal digit.
int hex_value(char c) {
    if (is_digit(c))
        return c - '0';
    c |= 'a' - 'A';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool starts_hex(const String& text, int at) {
    return text[at] == '\\' && text[at + 1] == '<';
}

int skip_comment(const String& text, int at) {
    bool to_line_end = text[at + 1] == '/';
    for (at += 2; at < text.length(); ++at) {
        if (to_line_end && (text[at] == '\n' || text[at] == '\r'))
            return at;
        if (!to_line_end && text[at] == '*' && text[at + 1] == '/')
            return at + 2;
    }
    return text.length();
}

/// Decodes the \<hex> block at `at` onto `out`, and returns the index after it.
int decode_hex(const String& text, int at, String& out) {
    int high = -1;
    for (at += 2; at < text.length() && text[at] != '>';) {
        int digit = hex_value(text[at]);
        if (digit >= 0 && high >= 0)
            out += static_cast<char>(std::exchange(high, -1) * 16 + digit);
        else if (digit >= 0)
            high = digit;
        at = starts_comment(text, at) ? skip_comment(text, at) : at + 1;
    }
    return std::min(at + 1, text.length());
}

/// Likewise for any backslash sequence in double quotes.
int decode_escape(const String& text, int at, String& out) {
    if (starts_hex(text, at))
        return decode_hex(text, at, out);
    if (++at == text.length())
        return at;
    char c = text[at];
    if (c == '\n' || c == '\r')
        return at + (c == '\r' && text[at + 1] == '\n' ? 2 : 1);

    unsigned value = 0;
    if (c == 'x') {
        for (++at; hex_value(text[at]) >= 0; ++at)
            value = value * 16 + hex_value(text[at]);
    } else if (c >= '0' && c <= '7') {
        for (int end = at + 3; at < end && text[at] >= '0' && text[at] <= '7'; ++at)
            value = value * 8 + (text[at] - '0');
    } else {
        int control = String("abtnvfr").find_left(c);
        value = control < 0 ? static_cast<unsigned char>(c) : '\a' + control;
        ++at;
    }
    out += static_cast<char>(value);
    return at;
}

String trim(const String& text) {
    const char *begin = text.begin(), *end = text.end();
    while (begin < end && is_space(*begin))
        ++begin;
    while (begin < end && is_space(end[-1]))
        --end;
    return {begin, end};
}

int end_of_word(const String& text, int at) {
    while (at < text.length() && !is_space(text[at]))
        at = skip_unit(text, at);
    return at;
}

/// A value as it must be spelled between double quotes.
String requote(const String& value) {
    String result;
    for (char c : value) {
        if (c == '"' || c == '\\' || c == '$')
            result += '\\';
        result += c;
    }
    return result;
}

/// The name in the reference whose dollar sign is at `at`, and the index after the reference.
std::pair<String, int> reference(const String& text, int at) {
    int start = at + 1, end = start;
    if (text[start] != '(' && text[start] != '{') {
        while (is_word(text[end]))
            ++end;
        return {text.substring(start, end - start), end};
    }
    // References do not nest, so the first bracket of any kind ends the search.
    end += 1 + strcspn(&text[start + 1], "(){}");
    if (text[start] == '(')
        return {text.substring(start, end + 1 - start), end + 1};
    return {text.substring(start + 1, end - start - (text[end] == '}')), end + 1};
}

} // namespace

int skip_unit(const String& text, int at) {
    if (starts_comment(text, at))
        return skip_comment(text, at);
    if (String ignored; starts_hex(text, at))
        return decode_hex(text, at, ignored);
    char quote = text[at++];
    if (quote != '"' && quote != '\'')
        return at;
    while (at < text.length() && text[at] != quote)
        at += quote == '"' && text[at] == '\\' ? 2 : 1;
    return std::min(at + 1, text.length());
}

int closing_parenthesis(const String& text, int at) {
    for (int depth = 0; at < text.length(); at = skip_unit(text, at)) {
        depth += (text[at] == '(') - (text[at] == ')');
        if (depth == 0)
            break;
    }
    return at;
}

String substitute(const String& text, const Lookup& lookup) {
    String result;
    char quote = 0;
    for (int at = 0, end = 0; at < text.length(); at = end) {
        char c = text[at];
        if (c == '$' && quote != '\'') {
            auto [name, after] = reference(text, at);
            if (std::optional<String> value = after > text.length() ? std::nullopt : lookup(name)) {
                end = after;
                result += quote ? requote(*value) : *value;
                continue;
            }
        }
        if (c == quote)
            quote = 0;
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        end = at + (quote == '"' && c == '\\' ? 2 : 1);
        result += text.substring(at, end - at);
    }
    return result;
}

} // namespace miniclick

using namespace miniclick;

String cp_uncomment(const String& text) {
    String result;
    for (int at = 0, end = 0; at < text.length(); at = end) {
        end = skip_unit(text, at);
        result += starts_comment(text, at) ? " " : text.substring(at, end - at);
    }
    return trim(result);
}

String cp_unquote(const String& quoted) {
    String text = cp_uncomment(quoted), result;
    char quote = 0;
    for (int at = 0; at < text.length();) {
        if (quote ? quote == '"' && text[at] == '\\' : starts_hex(text, at)) {
            at = decode_escape(text, at, result);
            continue;
        }
        char c = text[at++];
        if (quote ? c == quote : c == '"' || c == '\'')
            quote = quote ? '\0' : c;
        else
            result += c;
    }
    return result;
}

void cp_argvec(const String& text, Vector<String>& arguments) {
    int start = 0;
    for (int at = 0; at < text.length(); at = skip_unit(text, at)) {
        if (text[at] == ',') {
            arguments.push_back(cp_uncomment(text.substring(start, at - start)));
            start = at + 1;
        }
    }
    if (String last = cp_uncomment(text.substring(start)))
        arguments.push_back(last);
}

void cp_spacevec(const String& commented, Vector<String>& words) {
    String text = cp_uncomment(commented);
    for (int at = 0, end = 0; at < text.length(); at = end + 1) {
        end = end_of_word(text, at);
        if (end > at)
            words.push_back(text.substring(at, end - at));
    }
}

String cp_shift_spacevec(String& text) {
    String whole = cp_uncomment(text);
    int end = end_of_word(whole, 0);
    text = trim(whole.substring(end));
    return whole.substring(0, end);
}
