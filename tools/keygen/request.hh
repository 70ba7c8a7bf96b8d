// What the command line asks of pathval-keygen.
#pragma once
#include "lib/core/scheme.hh"

#include <optional>
#include <string>
#include <vector>

namespace keygen {

/// A path, a node's addresses or an agent.
struct Given {
    std::string words;
    std::string place; // to go before a message, if the words came from a file
};

struct Request {
    std::string out, rotate, scheme = pathval::schemes()[0]->name;
    std::vector<Given> paths, addresses, agents;
    bool duplex = false, in_band = false, upgrade = false;
    std::optional<pathval::u64> seed;
    pathval::u32 bits = 0, wire = pathval::newest_wire_version;
};

/// Nothing, if the command line asked only for something to be printed. It throws
/// std::invalid_argument for a wrong command line, and std::runtime_error for a wrong --input file.
std::optional<Request> parse_request(int argc, char** argv);

inline std::string string_of(pathval::Chars chars) {
    return {chars.begin(), chars.end()};
}

} // namespace keygen
