#include "test/attack/world.hh"

#include <algorithm>

namespace attack {
namespace {

Tuning tuning_of(const Setting& setting) {
    Tuning tuning;
    tuning.group = 16; // a source that is given fewer packets makes a smaller group
    tuning.checks_addresses = setting.checks_addresses;
    return tuning;
}

std::vector<std::string> paths_of(const Setting& setting) {
    std::vector<std::string> paths(setting.routes.size());
    std::transform(setting.routes.begin(), setting.routes.end(), paths.begin(), joined);
    return paths;
}

Extras extras_of(const Setting& setting) {
    Extras extras;
    for (const Host& host : {alice, eve, destination})
        extras.addresses.push_back(Name(host.name) + " " + host.ipv4 + "0/24 " + host.ipv6 + "/48");
    extras.wire = setting.wire;
    extras.seed = setting.seed;
    return extras;
}

bool leaves(const Outcome& outcome) {
    return outcome.verdict == Verdict::accepted && outcome.output == accepted_output;
}

// Routers pass control messages unchecked, and those are not this search's concern.
bool is_protected(Bytes packet) {
    const Datagram view = parsed_view(packet);
    return view.ok() && protocol_of(view) == data_protocol;
}

} // namespace

World::World(const Setting& setting, const Promise& promise)
    : _setting(setting), _promise(promise), _tuning(tuning_of(setting)),
      _network(setting.scheme, paths_of(setting), _tuning, extras_of(setting)),
      _referee(setting, promise), _random(setting.seed) {
    for (const Route& route : setting.routes) {
        _places[route.front()].duty = Duty::source;
        _places[route.back()].duty = Duty::destination;
        for (u32 hop = 1; hop < route.size(); ++hop) {
            std::vector<Name>& neighbours = _places[route[hop]].neighbours;
            if (std::count(neighbours.begin(), neighbours.end(), route[hop - 1]) == 0)
                neighbours.push_back(route[hop - 1]);
        }
    }
    for (auto& [node, place] : _places)
        place.role = _network.role(place.duty, node, joined(place.neighbours),
                                   options_of(node, setting.hashes_payloads));
}

Options World::options_of(const Name& node, bool hashes_payloads) const {
    Options options;
    options.capacity = 1024;
    options.first_sequence = node == eve.name ? 1 << 20 : 0; // so that numbers tell packets apart
    if (!hashes_payloads && _places.at(node).duty == Duty::router)
        options.payload = PayloadPolicy::never;
    return options;
}

Own<Role> World::make_careless_role(const Name& node, const NodeKeys& keys,
                                    NodeState& state) const {
    Tuning tuning = _tuning;
    tuning.checks_addresses = false;
    const bool must_hash = _promise.without_hashing == Promise::Sight::refused;
    const Place& place = _places.at(node);
    return role_from(keys, place.duty, joined(place.neighbours), tuning,
                     options_of(node, must_hash), state);
}

std::vector<Outcome> World::run(Role& role, const Name& node, const Name& from,
                                const Packets& packets) {
    const std::vector<Name>& neighbours = _places.at(node).neighbours;
    const auto facing = std::find(neighbours.begin(), neighbours.end(), from);
    const u16 input = facing == neighbours.end() ? 0 : facing - neighbours.begin();
    packets_fed += packets.size();
    _now += _random.below(64) == 0;
    Driver driver;
    driver.now = _now;
    driver.random = Random(_random.next());
    return driver.run(role, packets, input);
}

Packets World::feed(Role& role, const Name& node, const Name& from, const Packets& packets) {
    Packets answers;
    for (Outcome& outcome : run(role, node, from, packets))
        if (leaves(outcome))
            answers.push_back(std::move(outcome.bytes));
    return answers;
}

Packets World::feed(const Name& node, const Name& from, const Packets& packets) {
    Place& place = _places.at(node);
    if (place.duty == Duty::destination)
        return deliver(from, packets);
    Packets answers = feed(*place.role, node, from, packets);
    for (const Bytes& answer : answers) {
        if (place.duty == Duty::source)
            _referee.sent(node, answer);
        else if (is_protected(answer))
            _referee.accepted(node, answer);
    }
    return answers;
}

Packets World::deliver(const Name& from, const Packets& packets) {
    Role& role = *_places.at(destination.name).role;
    const bool audits = role.commands() == "audit";
    Packets emitted;
    if (audits && packets.size() > 1) { // one at a time, so that each audit is about one packet
        for (const Bytes& packet : packets)
            for (Bytes& one : deliver(from, {packet}))
                emitted.push_back(std::move(one));
        return emitted;
    }
    for (Outcome& outcome : run(role, destination.name, from, packets)) {
        if (!leaves(outcome))
            continue;
        ++packets_delivered;
        _referee.delivered(*outcome.from, outcome.bytes, !audits || audit_confirms_path());
        emitted.push_back(std::move(outcome.bytes));
    }
    return emitted;
}

bool World::audit_confirms_path() {
    Role& role = *_places.at(destination.name).role;
    Text why, report;
    check(role.command("audit", *_network.keyring, why), why);
    role.report("audit", report);
    role.reset();
    return report.chars().starts_with("1\ton path");
}

} // namespace attack
