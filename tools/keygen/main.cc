// pathval-keygen: the key authority as a command.
#include "lib/core/scheme.hh"
#include "lib/keys/key_file.hh"
#include "tools/keygen/key_directory.hh"

#include <charconv>
#include <getopt.h>
#include <iostream>
#include <optional>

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
  --drkey                    OPT: hosts get long-term keys only, for DRKeySource
  --bits N                   as PathInfo's BITS, for atomos-paper and swiftparade-paper
  --seed N                   make the keys of PathInfo(SEED N); for experiments only
  --wire N                   the wire version: 2 (the default), or 1 for earlier releases
  --rotate DIR               replace the files in DIR with those of the next epoch
  --upgrade DIR              the same, and from that epoch on use wire version 2
  --list-schemes             print the names of the schemes that this build has
  --help                     print this
)";

const char* const authority_file = "authority.secret";

struct Request {
    std::string out, rotate, scheme = schemes()[0]->name;
    std::vector<std::string> paths, addresses, agents;
    bool duplex = false, in_band = false, upgrade = false;
    std::optional<u64> seed;
    u32 bits = 0, wire = newest_wire_version;
    int options = 0;
};

std::string string_of(Chars chars) {
    return {chars.begin(), chars.end()};
}

void check(bool succeeded, const Text& why) {
    if (!succeeded)
        throw std::runtime_error(why.size() ? string_of(why.chars()) : "out of memory");
}

template <class Number>
Number parse_number(std::string_view text) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end())
        throw std::invalid_argument("--seed, --bits and --wire take a whole number");
    return number;
}

// Nothing, if the command line asked only for something to be printed.
std::optional<Request> parse_request(int argc, char** argv) {
    const option options[] = {{"out", 1, nullptr, 'o'},
                              {"path", 1, nullptr, 'p'},
                              {"scheme", 1, nullptr, 's'},
                              {"duplex", 0, nullptr, 'd'},
                              {"address", 1, nullptr, 'a'},
                              {"seed", 1, nullptr, 'e'},
                              {"rotate", 1, nullptr, 'r'},
                              {"upgrade", 1, nullptr, 'u'},
                              {"wire", 1, nullptr, 'w'},
                              {"list-schemes", 0, nullptr, 'l'},
                              {"agent", 1, nullptr, 'g'},
                              {"bits", 1, nullptr, 'b'},
                              {"drkey", 0, nullptr, 'k'},
                              {"help", 0, nullptr, 'h'},
                              {}};
    Request request;
    for (int letter = 0; (letter = getopt_long(argc, argv, ":h", options, nullptr)) != -1;
         ++request.options) {
        switch (letter) {
        case 'o':
            request.out = optarg;
            break;
        case 'p':
            request.paths.emplace_back(optarg);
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
            request.addresses.emplace_back(optarg);
            break;
        case 'g':
            request.agents.emplace_back(optarg);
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
    if (!request.rotate.empty() && request.options > 1)
        throw std::invalid_argument("--rotate and --upgrade take no other option");
    if (request.wire < oldest_wire_version || request.wire > newest_wire_version)
        throw std::invalid_argument("--wire takes 1 or 2");
    if (request.rotate.empty() && (request.out.empty() || request.paths.empty()))
        throw std::invalid_argument("give --out and --path, or --rotate, or --upgrade");
    return request;
}

void create_network(const Request& request, Authority& authority) {
    Text why;
    const Scheme* const scheme = find_scheme(request.scheme.c_str(), why);
    check(scheme, why);
    authority.bits() = request.bits;
    authority.in_band() = request.in_band;
    authority.wire().newest = request.wire;
    Topology& topology = authority.topology();
    for (const std::string& path : request.paths)
        check(topology.add_path(path.c_str(), {}, true, why), why);
    check(!request.duplex || topology.add_reverse_paths(why), why);
    for (const std::string& address : request.addresses)
        check(topology.add_addresses(address.c_str(), why), why);
    for (const std::string& agent : request.agents)
        check(topology.add_agent(agent.c_str(), why), why);
    check(
        authority.create(scheme->name, scheme->keys, request.seed ? &*request.seed : nullptr, why),
        why);
}

void advance_network(const Request& request, Authority& authority) {
    const std::filesystem::path folder = request.rotate;
    Text why;
    NodeKeys record;
    check(read_key_file((folder / authority_file).c_str(), record, why) &&
              authority.restore(moved(record), why),
          why);
    const u32 epoch = authority.record().epochs.in_use() + 1;
    authority.set_epoch(epoch);
    if (!request.upgrade)
        return;
    if (authority.wire().newest == newest_wire_version)
        throw std::runtime_error(request.rotate +
                                 " has the newest wire version already; nothing was changed");
    authority.wire() = {newest_wire_version, epoch};
}

// The authority's file comes last, so that a rotation that was cut off can be run again.
void stage_files(const Authority& authority, keygen::KeyDirectory& directory) {
    Text why;
    const auto stage = [&](const std::string& name, const NodeKeys& keys) {
        Text text;
        check(format_key_file(keys, text), why);
        directory.stage(name, text.chars());
    };
    const Scheme* const scheme = find_scheme(authority.record().scheme.chars(), why);
    check(scheme, why);
    for (const auto& node : authority.record().topology.nodes()) {
        const Own<NodeKeys> keys = authority.issue(node.key, scheme->keys, why);
        check(bool(keys), why);
        stage(node.value.text + std::string(".keys"), *keys);
    }
    stage(authority_file, authority.record());
}

void run(const Request& request) {
    const bool rotating = !request.rotate.empty();
    const std::string& folder = rotating ? request.rotate : request.out;
    Authority authority;
    if (rotating)
        advance_network(request, authority);
    else
        create_network(request, authority);
    keygen::KeyDirectory directory(folder);
    stage_files(authority, directory);
    if (rotating)
        directory.replace();
    else
        directory.create();
    std::cout << "wrote the keys of epoch " << authority.record().epochs.in_use() << " for "
              << authority.record().topology.nodes().size() << " nodes to " << folder << "\n";
    if (request.upgrade)
        std::cout << "they have wire version " << newest_wire_version
                  << "; once all nodes have loaded them, rotate to retire version 1\n";
}

} // namespace

int main(int argc, char** argv) {
    try {
        if (const std::optional<Request> request = parse_request(argc, argv))
            run(*request);
        return 0;
    } catch (const std::invalid_argument& error) {
        std::cerr << "pathval-keygen: " << error.what() << " (see --help)\n";
        return 2;
    } catch (const std::exception& error) {
        std::cerr << "pathval-keygen: " << error.what() << "\n";
        return 1;
    }
}
