// Matches arguments to keywords, and parses their values.
#include <click/args.hh>
#include <click/router.hh>
#include "text.hh"
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

using namespace miniclick;

namespace {

/// Reads an unsigned real number from the front of `text`, and leaves the rest there.
bool shift_real(String& text, double& value) {
    const char* begin = text.begin() + (text[0] == '+');
    if (!is_digit(*begin) && *begin != '.')
        return false;
    auto [end, error] = std::from_chars(begin, text.end(), value);
    text = cp_uncomment(String(end, text.end()));
    return error == std::errc();
}

bool store_rounded(double value, uint32_t& result, const ArgContext& context) {
    if (std::round(value) > UINT32_MAX) {
        context.error("out of range");
        return false;
    }
    result = static_cast<uint32_t>(std::round(value));
    return true;
}

} // namespace

void ArgContext::error(const char* format, ...) const {
    va_list values;
    va_start(values, format);
    String text = ErrorHandler::vxformat(format, values);
    va_end(values);
    ++_nerrors;
    if (_errh)
        _errh->error("%s", (_keyword ? _keyword + ": " + text : text).c_str());
}

bool StringArg::parse(const String& text, String& result, const ArgContext&) {
    String rest = text;
    if (!cp_shift_spacevec(rest) || rest)
        return false;
    result = cp_unquote(text);
    return true;
}

bool WordArg::parse(const String& text, String& result, const ArgContext&) {
    String word;
    auto is_plain = [](char c) { return c > ' ' && c <= '~' && !strchr("\"',", c); };
    if (!StringArg::parse(text, word) || !word || !std::all_of(word.begin(), word.end(), is_plain))
        return false;
    result = word;
    return true;
}

bool BoolArg::parse(const String& text, bool& result, const ArgContext&) {
    auto is = [&](const char* spelling) { return text == spelling; };
    bool yes = is("true") || is("yes") || is("1") || is("t") || is("y");
    if (!yes && !is("false") && !is("no") && !is("0") && !is("f") && !is("n"))
        return false;
    result = yes;
    return true;
}

bool IntArg::parse_bits(const String& text, bool is_signed, uint64_t max, uint64_t& bits,
                        const ArgContext& context) {
    bool negative = is_signed && text[0] == '-';
    const char* digits = text.begin() + (negative || text[0] == '+');
    int base = digits[0] == '0' ? 8 : 10;
    if (base == 8 && (digits[1] == 'x' || digits[1] == 'X')) {
        base = 16;
        digits += 2;
    }
    auto [end, error] = std::from_chars(digits, text.end(), bits, base);
    if (end == digits || end != text.end()) {
        context.error("invalid number");
        return false;
    }
    uint64_t bound = max + negative;
    if (error != std::errc() || bits > bound) {
        context.error("out of range, bound %s%s", negative ? "-" : "", String(bound).c_str());
        return false;
    }
    if (negative)
        bits = -bits;
    return true;
}

bool SecondsArg::parse(const String& text, uint32_t& result, const ArgContext& context) const {
    static const std::map<String, double> units = {
        {"ns", 1e-9},   {"nsec", 1e-9}, {"us", 1e-6}, {"usec", 1e-6}, {"ms", 1e-3},
        {"msec", 1e-3}, {"", 1},        {"s", 1},     {"sec", 1},     {"m", 60},
        {"min", 60},    {"h", 3600},    {"hr", 3600}, {"d", 86400},   {"day", 86400}};
    String unit = text;
    double value = 0;
    return shift_real(unit, value) && units.count(unit) &&
           store_rounded(value * units.at(unit) * std::pow(10, digits), result, context);
}

bool FixedPointArg::parse(const String& text, uint32_t& result, const ArgContext& context) const {
    String rest = text;
    double value = 0;
    return shift_real(rest, value) && !rest &&
           store_rounded(std::ldexp(value, bits), result, context);
}

void* ElementCastArg::find(const String& name, const ArgContext& context) const {
    Element* element = context.context()->router()->find(name, context.context());
    void* found = element ? element->cast(type) : nullptr;
    if (!element)
        context.error("does not name an element");
    else if (!found)
        context.error("element type mismatch, expected %s", type);
    return found;
}

Args::Args(Vector<String>& conf, const Element* context, ErrorHandler* errh)
    : ArgContext(context, errh), _conf(conf) {
    auto in_keyword = [](char c) { return is_word(c) || strchr(".:?!", c); };
    for (const String& text : conf) {
        String value = text, keyword = cp_shift_spacevec(value);
        if (!value || !std::all_of(keyword.begin(), keyword.end(), in_keyword))
            keyword = String();
        _arguments.push_back({text, keyword, value, Argument::unread});
    }
}

Vector<String> Args::take(const char* keyword, int flags) {
    _keyword = keyword;
    _read_status = false;
    Vector<String> values;
    for (Argument& argument : _arguments) {
        if (argument.state == Argument::unread && argument.keyword == _keyword) {
            argument.state = Argument::read_by_keyword;
            values.push_back(argument.value);
        }
    }
    // Positions end at the first keyword. Only a mandatory argument may look like one.
    auto next = std::find_if(_arguments.begin(), _arguments.end(), [](const Argument& argument) {
        return argument.state != Argument::read_by_position;
    });
    if ((flags & positional) && next != _arguments.end() && next->state == Argument::unread &&
        (!next->keyword || (flags & mandatory))) {
        next->state = Argument::read_by_position;
        if (values.empty() && next->text)
            values.push_back(next->text);
    }
    if (values.empty() && (flags & mandatory))
        error("required argument missing");
    return values;
}

int Args::complete() {
    for (const Argument& argument : _arguments) {
        _keyword = argument.keyword;
        if (argument.state == Argument::unread)
            error(_keyword ? "unknown argument" : "too many arguments");
    }
    if (_nerrors)
        return -EINVAL;
    for (const auto& assign : _assignments)
        assign();
    return 0;
}

int Args::consume() {
    _conf.clear();
    for (const Argument& argument : _arguments)
        if (argument.state == Argument::unread)
            _conf.push_back(argument.text);
    _arguments.clear();
    return complete();
}
