// Messages on standard error.
#include <click/error.hh>
#include <cstdio>
#include <cstdlib>

ErrorHandler* ErrorHandler::default_handler() {
    static ErrorHandler handler;
    return &handler;
}

String ErrorHandler::vxformat(const char* format, va_list values) {
    String plain;
    for (const char* c = format; *c; ++c) {
        if (c[0] != '%' || !c[1])
            plain += *c;
        else if (++c; *c == '<' || *c == '>')
            plain += '\'';
        else
            plain += String(c - 1, 2);
    }
    char* text = nullptr;
    int length = vasprintf(&text, plain.c_str(), values);
    if (length < 0)
        return plain;
    String result(text, length);
    free(text);
    return result;
}

void ErrorHandler::print(const String& text) {
    String lines = _heading ? _heading + '\n' : String();
    _heading = String();
    for (int start = 0, end = 0; start < text.length(); start = end + 1) {
        end = text.find_left('\n', start);
        if (end < 0)
            end = text.length();
        lines += _indent + text.substring(start, end - start) + '\n';
    }
    fwrite(lines.data(), 1, lines.length(), stderr);
}

int ErrorHandler::error(const char* format, ...) {
    va_list values;
    va_start(values, format);
    print(vxformat(format, values));
    va_end(values);
    ++_nerrors;
    return -EINVAL;
}

int ErrorHandler::warning(const char* format, ...) {
    va_list values;
    va_start(values, format);
    print("warning: " + vxformat(format, values));
    va_end(values);
    return -EINVAL;
}

void ErrorHandler::message(const char* format, ...) {
    va_list values;
    va_start(values, format);
    print(vxformat(format, values));
    va_end(values);
}

void click_chatter(const char* format, ...) {
    va_list values;
    va_start(values, format);
    ErrorHandler::default_handler()->message("%s", ErrorHandler::vxformat(format, values).c_str());
    va_end(values);
}
