#pragma once
#include <click/string.hh>
#include <cstdint>

class Element;
class ErrorHandler;

using ReadHandlerCallback = String (*)(Element*, void*);
using WriteHandlerCallback = int (*)(const String&, Element*, void*, ErrorHandler*);

/// A named value or action of one element.
struct Handler {
    /// Only f_raw has an effect: `-h` adds no newline to the value.
    enum Flags { f_raw = 1, f_button = 2, f_checkbox = 4, f_calm = 8, f_expensive = 16 };

    String name;
    Element* element = nullptr;
    ReadHandlerCallback reader = nullptr;
    WriteHandlerCallback writer = nullptr;
    void* read_data = nullptr;
    void* write_data = nullptr;
    uint32_t flags = 0;

    String read() const { return reader(element, read_data); }
    int write(const String& text, ErrorHandler* errh) const {
        return writer(text, element, write_data, errh);
    }
};
