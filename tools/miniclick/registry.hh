// The element classes that EXPORT_ELEMENT has made known.
#pragma once
#include <click/config.h>
#include <click/string.hh>

namespace miniclick {

/// Null if there is no such class.
Factory find_class(const String& name);

} // namespace miniclick
