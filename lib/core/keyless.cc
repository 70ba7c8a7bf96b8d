#include "lib/core/keyless.hh"
#include "lib/wire/ip.hh"

namespace pathval {
namespace {

class Keyless final : public Role {
  public:
    Keyless(const Role& model, Duty duty)
        : _duty(duty), _reports(model.reports()), _commands(model.commands()),
          _upkeep_ms(model.upkeep_ms()), _sends_later(model.sends_later()) {}

    void process(Burst burst, Context&) override {
        for (Datagram& packet : burst) {
            packet.control = is_control(packet);
            packet.reject(Verdict::no_keys);
        }
    }

    Chars reports() const override { return _reports; }
    Chars commands() const override { return _commands; }
    bool sends_later() const override { return _sends_later; }
    u32 upkeep_ms() const override { return _upkeep_ms; }

  private:
    bool is_control(Datagram packet) const {
        if (_duty == Duty::source)
            return packet.input == control_input;
        return parse_ip(packet) && protocol_of(packet) == control_protocol;
    }

    Duty _duty;
    Chars _reports, _commands;
    u32 _upkeep_ms;
    bool _sends_later;
};

// The keys of a node with this duty, in a throw-away network of one path.
Own<NodeKeys> model_keys(const Scheme& scheme, Duty duty, u32 bits, bool in_band, Text& why) {
    const Own<Authority> authority(new Authority);
    if (!authority)
        return {};
    authority->bits() = bits;
    authority->in_band() = in_band;
    Topology& topology = authority->topology();
    if (!topology.add_path("source router destination", {}, true, why) ||
        !authority->create(scheme.name, scheme.keys, nullptr, why))
        return {};
    const u32 position = duty == Duty::source ? 0 : duty == Duty::destination ? 2 : 1;
    return authority->issue(topology.paths()[0].nodes[position], scheme.keys, why);
}

} // namespace

// Only a role knows its handlers and what it refuses, so one is made, asked and thrown away.
Own<Role> make_keyless_role(const Scheme& scheme, Duty duty, const Tuning& tuning,
                            const Settings& settings, Text& why) {
    const Own<NodeKeys> keys = model_keys(scheme, duty, tuning.bits, settings.sets_up_keys, why);
    if (!keys)
        return {};
    const Path& path = keys->topology.paths()[0];
    const u32 position = path.nodes.index_of(keys->self);
    Options options{settings, {}, {}};
    if ((position > 0 && !options.from.push(path.nodes[position - 1])) ||
        (position < path.hops() && !options.to.push(path.destination())))
        return {};
    NodeState state;
    const Own<Role> model = scheme.make({scheme, duty, *keys, tuning, options, state, why});
    return Own<Role>(model ? new Keyless(*model, duty) : nullptr);
}

} // namespace pathval
