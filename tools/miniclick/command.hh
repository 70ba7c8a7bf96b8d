// The command line.
#pragma once
#include <click/string.hh>
#include <click/vector.hh>

namespace miniclick {

/// Does what `click` would do with these arguments, and returns the exit status.
int run_command(const Vector<String>& arguments);

} // namespace miniclick
