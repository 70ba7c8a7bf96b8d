// The command line.
#pragma once
#include "graph.hh"
#include <optional>

namespace miniclick {

struct Options {
    /// At most one of these two is set.
    std::optional<String> file;
    std::optional<String> expression;
    Variables variables;
    Vector<String> handlers;
    bool simulates_time = false;
    bool quit = false;
    bool reconfigurable = false;
    /// What to print instead of running anything.
    const char* reply = nullptr;
};

/// Throws std::runtime_error, with a message for the user.
Options parse_options(int argc, char** argv);

} // namespace miniclick
