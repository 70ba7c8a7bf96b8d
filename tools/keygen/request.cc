#include "tools/keygen/request.hh"
#include "lib/base/statements.hh"
#include "lib/keys/key_file.hh"

#include <charconv>
#include <getopt.h>
#include <iostream>

namespace keygen {
namespace {

using namespace pathval;

const char* const usage = R"(Usage: pathval-keygen --out DIR --path "s r1 r2 d" [OPTION]...
       pathval-keygen --rotate DIR
       pathval-keygen --upgrade DIR

Writes DIR/NODE.keys for each node, for PathInfo(FILE ...), and DIR/authority.secret,
which no node may see. Only --rotate and --upgrade, which need that file, overwrite any.

  --out DIR                  where to write; it is made if need be
  --path "NODE..."           a path from source to destination; may be repeated
  --scheme NAME              the scheme that the keys are for (default: opt)
  --duplex                   add the reverse of each path
  --address "NODE PREFIX..." a node's IPv4 and IPv6 prefixes; may be repeated
  --agent NODE               MASK: the agent of the sources just before it; may be repeated
  --input FILE               more paths, addresses and agents, one to a line, as in
                             'path s r1 r2 d' and 'address d 10.0.9.0/24'
  --drkey                    OPT: hosts get long-term keys only, for DRKeySource
  --bits N                   as PathInfo's BITS, for atomos-paper and swiftparade-paper
  --seed N                   make the keys of PathInfo(SEED N); for experiments only
  --wire N                   the wire version: 2 (the default), or 1 for earlier releases
  --rotate DIR               replace the files in DIR with those of the next epoch
  --upgrade DIR              the same, and from that epoch on use wire version 2
  --list-schemes             print the names of the schemes that this build has
  --help                     print this
)";

template <class Number>
Number parse_number(std::string_view text) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end())
        throw std::invalid_argument("--seed, --bits and --wire take a whole number");
    return number;
}

void add_agents(Chars names, const std::string& place, Request& request) {
    for (Chars name = names.take_word(); !name.empty(); name = names.take_word())
        request.agents.push_back({string_of(name), place + ": "});
}

// A command line has room for only some thousands of paths.
void read_input(const std::string& file, Request& request) {
    Text text, why;
    if (!read_file(file.c_str(), key_file_limit, text, why))
        throw std::runtime_error(file + ": " + string_of(why.chars()));
    if (is_utf16(text.chars()))
        throw std::runtime_error(file + " is in UTF-16; save it as UTF-8 or ASCII");

    Statements statements(text.chars());
    for (Chars words; statements.next(words);) {
        const Chars verb = words.take_word();
        const std::string place = file + ": line " + std::to_string(statements.line);
        if (verb.is("path"))
            request.paths.push_back({string_of(words), place + ": "});
        else if (verb.is("address"))
            request.addresses.push_back({string_of(words), place + ": "});
        else if (verb.is("agent"))
            add_agents(words, place, request);
        else
            throw std::runtime_error(place + " does not start with 'path', 'address' or 'agent'");
    }
}

} // namespace

std::optional<Request> parse_request(int argc, char** argv) {
    const option options[] = {{"out", 1, nullptr, 'o'},     {"path", 1, nullptr, 'p'},
                              {"scheme", 1, nullptr, 's'},  {"duplex", 0, nullptr, 'd'},
                              {"address", 1, nullptr, 'a'}, {"seed", 1, nullptr, 'e'},
                              {"rotate", 1, nullptr, 'r'},  {"upgrade", 1, nullptr, 'u'},
                              {"wire", 1, nullptr, 'w'},    {"list-schemes", 0, nullptr, 'l'},
                              {"agent", 1, nullptr, 'g'},   {"input", 1, nullptr, 'i'},
                              {"bits", 1, nullptr, 'b'},    {"drkey", 0, nullptr, 'k'},
                              {"help", 0, nullptr, 'h'},    {}};
    Request request;
    int given = 0;
    for (int letter = 0; (letter = getopt_long(argc, argv, ":h", options, nullptr)) != -1;
         ++given) {
        switch (letter) {
        case 'o':
            request.out = optarg;
            break;
        case 'p':
            request.paths.push_back({optarg, ""});
            break;
        case 's':
            request.scheme = optarg;
            break;
        case 'd':
            request.duplex = true;
            break;
        case 'k':
            request.in_band = true;
            break;
        case 'a':
            request.addresses.push_back({optarg, ""});
            break;
        case 'g':
            request.agents.push_back({optarg, ""});
            break;
        case 'i':
            read_input(optarg, request);
            break;
        case 'b':
            request.bits = parse_number<u32>(optarg);
            break;
        case 'e':
            request.seed = parse_number<u64>(optarg);
            break;
        case 'r':
            request.rotate = optarg;
            break;
        case 'u':
            request.rotate = optarg;
            request.upgrade = true;
            break;
        case 'w':
            request.wire = parse_number<u32>(optarg);
            break;
        case 'l':
            for (const Scheme* scheme : schemes())
                if (!scheme->unavailable)
                    std::cout << scheme->name << "\n";
            return {};
        case 'h':
            std::cout << usage;
            return {};
        default:
            throw std::invalid_argument(argv[optind - 1] + std::string(letter == ':'
                                                                           ? " needs a value"
                                                                           : " is not an option"));
        }
    }
    if (optind < argc)
        throw std::invalid_argument("unexpected '" + std::string(argv[optind]) +
                                    "': put a path's nodes in quotes");
    if (!request.rotate.empty() && given > 1)
        throw std::invalid_argument("--rotate and --upgrade take no other option");
    if (request.wire < oldest_wire_version || request.wire > newest_wire_version)
        throw std::invalid_argument("--wire takes " + std::to_string(oldest_wire_version) + " or " +
                                    std::to_string(newest_wire_version));
    if (request.rotate.empty() && (request.out.empty() || request.paths.empty()))
        throw std::invalid_argument("give --out and --path, or --rotate, or --upgrade");
    return request;
}

} // namespace keygen
