// Messages on standard error.
#include <click/error.hh>
#include "text.hh"
#include <cstdio>
#include <cstdlib>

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

int ErrorHandler::error(const char* format, ...) {
    va_list values;
    va_start(values, format);
    if (_nerrors++ == 0 && _heading)
        click_chatter("%s", _heading.c_str());
    click_chatter("%s%s", _heading ? "  " : "", vxformat(format, values).c_str());
    va_end(values);
    return -EINVAL;
}

void click_chatter(const char* format, ...) {
    va_list values;
    va_start(values, format);
    fputs(miniclick::as_line(ErrorHandler::vxformat(format, values)).c_str(), stderr);
    va_end(values);
}
