// Roles without Click, for tests and benchmarks: plain buffers, a clock to set, a network in memory.
#pragma once
#include "lib/core/keyring.hh"
#include "lib/wire/ip.hh"

#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace testbed {

using namespace pathval;
using Bytes = std::vector<u8>;

inline std::string string_of(const Text& text) {
    return {text.chars().begin(), text.chars().end()};
}

inline void check(bool succeeded, const Text& why) {
    if (!succeeded)
        throw std::runtime_error(string_of(why));
}

inline Address address_of(const std::string& text) {
    AddressPrefix prefix;
    if (!prefix.parse(text.c_str()))
        throw std::runtime_error(text + " is no address");
    return prefix.address;
}

/// An IPv4 or IPv6 packet.
inline Bytes ip_packet(const std::string& from, const std::string& to, const Bytes& payload) {
    const Address source = address_of(from);
    Bytes bytes(source.size == 4 ? sizeof(Ipv4) : sizeof(Ipv6));
    bytes.insert(bytes.end(), payload.begin(), payload.end());
    Datagram packet{};
    packet.data = bytes.data();
    packet.length = bytes.size();
    write_ip_header(packet, source, address_of(to), 17);
    return bytes;
}

/// An IPv4 packet with `payload` bytes after its header.
inline Bytes ip_packet(u32 payload, u8 fill = 0) {
    return ip_packet("10.0.0.1", "10.0.9.1", Bytes(payload, fill));
}

/// The packet as lib/ sees it. Its verdict says whether it could be parsed.
inline Datagram parsed_view(Bytes& bytes) {
    Datagram packet{};
    packet.data = bytes.data();
    packet.length = bytes.size();
    parse_ip(packet);
    return packet;
}

struct Outcome {
    Bytes bytes;
    Verdict verdict;
    u16 output;
    const Bytes* from; // the packet that was given to run(), or null for one that the role made
};

class Driver : public Context {
  public:
    static constexpr u64 start = 1'700'000'000'000;

    Driver() { now = start; }

    /// Gives packets to a role in full bursts, then flushes it unless told not to.
    std::vector<Outcome> run(Role& role, const std::vector<Bytes>& packets, u16 input = 0,
                             bool flush = true) {
        std::vector<Datagram> lent;
        lent.reserve(packets.size());
        for (const Bytes& packet : packets) {
            lent.emplace_back(lend(packet)).input = input;
            lent.back().buffer = const_cast<Bytes*>(&packet);
        }
        for (u32 at = 0; at < lent.size(); at += max_burst) {
            const Burst burst(&lent[at], smaller<u32>(max_burst, lent.size() - at));
            role.process(burst, *this);
            release(burst);
        }
        if (flush)
            role.flush(*this);
        return std::move(_outcomes);
    }

    /// The same, keeping only what leaves on output 0.
    std::vector<Bytes> pass(Role& role, const std::vector<Bytes>& packets, bool flush = true) {
        std::vector<Bytes> passed;
        for (Outcome& outcome : run(role, packets, 0, flush))
            if (outcome.verdict == Verdict::accepted && outcome.output == 0)
                passed.push_back(std::move(outcome.bytes));
        return passed;
    }

    /// A packet in a buffer that lasts as long as this, with room for any header ahead.
    Datagram lend(const Bytes& bytes) {
        Bytes& buffer = _buffers.emplace_back(max_header_size + bytes.size());
        Datagram packet{};
        packet.data = buffer.data() + max_header_size;
        packet.length = bytes.size();
        std::copy(bytes.begin(), bytes.end(), packet.data);
        return packet;
    }

    bool reserve(Datagram& packet, u32) override {
        return packet.require(!out_of_memory, Verdict::no_memory);
    }
    void release(Burst packets) override {
        for (const Datagram& p : packets)
            if (p.verdict != Verdict::held)
                _outcomes.push_back({{p.data, p.data + p.length},
                                     p.verdict,
                                     p.output,
                                     static_cast<const Bytes*>(p.buffer)});
    }
    bool create(Datagram& packet, u32 length) override {
        packet = lend(Bytes(length));
        return !out_of_memory;
    }
    bool duplicate(const Datagram& packet, Datagram& copy) override {
        copy = lend({packet.data, packet.data + packet.length});
        return !out_of_memory;
    }
    void send(Datagram& packet) override { release({&packet, 1}); }

    bool out_of_memory = false;

  private:
    std::deque<Bytes> _buffers;
    std::vector<Outcome> _outcomes;
};

/// A role from any keys. `neighbours` names the node behind each input.
inline Own<Role> role_from(const NodeKeys& keys, Duty duty, const std::string& neighbours,
                           const Tuning& tuning, Options options, NodeState& state) {
    Text why;
    Chars names = neighbours.c_str();
    do {
        check(options.from.push(keys.topology.id_of(names.take_word())), why);
    } while (!names.empty());
    const Scheme* const scheme = find_scheme(keys.scheme.chars(), why);
    check(scheme, why);
    Own<Role> made = scheme->make({*scheme, duty, keys, tuning, options, state, why});
    check(bool(made), why);
    made->upkeep(Driver::start);
    return made;
}

/// What a key authority may be told, beside the scheme and the paths.
struct Extras {
    bool in_band = false;
    std::vector<std::string> addresses = {};
    u32 wire = newest_wire_version;
    u64 seed = 1;
};

class Network {
  public:
    Network(const std::string& scheme, const std::vector<std::string>& paths, Tuning tuning = {},
            const Extras& extras = {})
        : _tuning(tuning) {
        Own<Authority> authority(new Authority);
        authority->bits() = tuning.bits;
        authority->in_band() = extras.in_band;
        authority->wire().newest = extras.wire;
        Text why;
        for (const std::string& path : paths)
            check(authority->topology().add_path(path.c_str(), {}, true, why), why);
        for (const std::string& address : extras.addresses)
            check(authority->topology().add_addresses(address.c_str(), why), why);
        const Scheme* const found = find_scheme(scheme.c_str(), why);
        check(found && authority->create(found->name, found->keys, &extras.seed, why), why);
        keyring = Keyring::of_network(moved(authority), why);
        check(bool(keyring), why);
    }

    const NodeKeys& keys_of(const std::string& node) {
        Text why;
        const NodeId id = keyring->topology().require_node(node.c_str(), why);
        const NodeKeys* const keys = keyring->keys_of(id, why);
        check(keys, why);
        return *keys;
    }

    /// The node's role. A receiver's inputs come from the nodes in `previous`.
    Own<Role> role(Duty duty, const std::string& node, const std::string& previous = "",
                   Options options = {}) {
        return role_from(keys_of(node), duty, previous, _tuning, moved(options), state_of(node));
    }

    NodeState& state_of(const std::string& node) {
        return _states[keyring->topology().id_of(node.c_str())];
    }

    /// As if the node had restarted. None of its roles may be left.
    void forget_state_of(const std::string& node) {
        _states.erase(keyring->topology().id_of(node.c_str()));
    }

    Own<Keyring> keyring;

  private:
    Tuning _tuning;
    std::map<NodeId, NodeState> _states;
};

/// "s r1 ... d", with this many hops.
inline std::string line_of(u32 hops) {
    std::string path = "s";
    for (u32 i = 1; i < hops; ++i)
        path += " r" + std::to_string(i);
    return path + " d";
}

} // namespace testbed
