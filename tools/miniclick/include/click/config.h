// The macros that frame every element's source.
#pragma once

#define CLICK_USERLEVEL 1
#define CLICK_DECLS
#define CLICK_ENDDECLS
#define ELEMENT_REQUIRES(...)
#define ELEMENT_PROVIDES(...)
#define ELEMENT_LIBS(...)
#define ELEMENT_MT_SAFE(...)

class Element;

namespace miniclick {
using Factory = Element* (*)();
/// Makes a class available to configurations, under its class_name().
bool export_element(Factory factory);
} // namespace miniclick

#define EXPORT_ELEMENT(Class)                                                                      \
    [[maybe_unused]] static const bool exported_##Class =                                          \
        miniclick::export_element([]() -> Element* { return new (Class); });
