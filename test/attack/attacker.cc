#include "test/attack/attacker.hh"
#include "test/unit/source_routes.hh"

#include <algorithm>

namespace attack {

Packets Attacker::make_traffic(const Name& source, u32 count) {
    const Host& host = source == alice.name ? alice : eve;
    const std::string from = (_is_ipv4 ? host.ipv4 : host.ipv6) + std::string("1");
    const std::string to = (_is_ipv4 ? destination.ipv4 : destination.ipv6) + std::string("1");
    const std::string waypoint = _is_ipv4 ? "10.0.7.1" : "2001:db8:7::1";
    Packets packets;
    for (u32 i = 0; i < count; ++i) {
        const u64 number = _random.next();
        const Bytes payload(bytes_of(number), bytes_of(number) + sizeof number);
        packets.push_back(_is_routed ? routed_packet(from, waypoint, to, payload)
                                     : ip_packet(from, to, payload));
    }
    return packets;
}

// The attacker may choose what an honest source is given, as a program behind a gateway can.
Packets Attacker::originate(u32 count) {
    const Name& source = _route.front();
    Packets traffic = make_traffic(source, count);
    if (one_in(10)) {
        const Field field = _fields.any_field(traffic[0]);
        note("takes " + field.name() + " of the traffic from other packets");
        move_field(field, any_seen(), traffic);
    }
    if (!one_in(source == _setting.insider ? 2 : 8))
        return feed(0, traffic);
    note("has an impostor for " + source + " send");
    return _impostors.feed(source, "", traffic);
}

Packets Attacker::any_seen() {
    constexpr u32 recent = 8;
    if (_seen.empty())
        return {};
    const u32 reach = one_in(2) ? _seen.size() : smaller<u32>(_seen.size(), recent);
    return _seen[_seen.size() - 1 - _random.below(reach)];
}

Packets Attacker::feed(u32 hop, const Packets& packets) {
    const bool is_router = hop > 0 && hop + 1 < _route.size();
    Packets answers = _world.feed(_route[hop], hop > 0 ? _route[hop - 1] : "", packets);
    if (answers.empty())
        return answers;
    if (is_router && answers.size() == packets.size())
        _fields.learn(packets[0], answers[0]);
    if (hop + 1 < _route.size())
        _seen.push_back(answers);
    return answers;
}

void Attacker::attempt() {
    const u32 counts[] = {1, 1, 1, 1, 2, 3, 16};
    const u32 count = pick(_random, counts);
    _moves.clear();
    _route = _setting.routes[_random.below(_setting.routes.size())];
    _is_ipv4 = one_in(2);
    _is_routed = one_in(6);
    note("takes " + std::to_string(count) + " packet(s) along " + joined(_route));
    _carrier = originate(count);
    _hand = originate(count);

    u32 hop = 1;
    if (one_in(8)) {
        hop = 1 + _random.below(_route.size() - 1);
        note("starts at " + _route[hop] + " with packets that it saw earlier");
        _hand = any_seen();
    }
    for (; hop < _route.size() && !_hand.empty(); ++hop)
        deal_with(hop);
}

void Attacker::deal_with(u32 hop) {
    while (one_in(4))
        edit();
    if (hop + 1 == _route.size()) {
        if (!one_in(4))
            for (Bytes& packet : _hand)
                finish_route(packet);
        return cross(hop);
    }
    switch (_random.below(10)) {
    case 0:
        return skip(hop);
    case 1:
    case 2:
        return smuggle(hop);
    case 3:
        return disguise(hop);
    case 4:
        return visit_later_router_first(hop);
    case 5:
        return use_impostor(hop);
    default:
        _carrier = feed(hop, _carrier);
        return cross(hop);
    }
}

void Attacker::edit() {
    const Field field = _fields.any_field(_hand[0]);
    switch (_random.below(6)) {
    case 0:
        note("keeps back all but one packet");
        _hand = {_hand[_random.below(_hand.size())]};
        return;
    case 1:
        note("adds other packets");
        for (Bytes& packet : any_seen())
            _hand.push_back(std::move(packet));
        return;
    case 2:
        note("XORs " + field.name() + " with that of two other packets");
        xor_field(field, any_seen(), _hand);
        xor_field(field, any_seen(), _hand);
        return;
    case 3:
        note("fills " + field.name() + " with another field");
        for (Bytes& packet : _hand) {
            Bytes copy = packet;
            const Span<u8> from = _fields.any_field(copy).in(copy);
            const Span<u8> to = field.in(packet);
            std::copy_n(from.begin(), smaller(from.size(), to.size()), to.begin());
        }
        return;
    default:
        note("takes " + field.name() + " from other packets");
        move_field(field, any_seen(), _hand);
    }
}

void Attacker::cross(u32 hop) {
    note("gives them to " + _route[hop]);
    Packets answers = feed(hop, _hand);
    const bool can_afford_a_sweep = _packets_swept < _world.packets_fed / 2;
    if (answers.empty() && can_afford_a_sweep && one_in(3))
        answers = try_every_value(hop);
    _hand = std::move(answers);
}

Packets Attacker::try_every_value(u32 hop) {
    if (!one_in(8))
        _hand.resize(1);
    const Field byte = _fields.any_byte(_hand[0]);
    note("tries every value of " + byte.name() + " at " + _route[hop]);
    const Span<u8> place = byte.in(_hand[0]);
    for (u32 value = 0; value < 256 && !place.empty(); ++value) {
        place[0] = u8(value);
        _packets_swept += _hand.size();
        Packets answers = feed(hop, _hand);
        if (!answers.empty())
            return answers;
    }
    return {};
}

void Attacker::skip(u32 hop) {
    note("skips " + _route[hop]);
    _carrier = feed(hop, _carrier);
    set_hop(_hand, hop + 1);
}

void Attacker::use_impostor(u32 hop) {
    note("gives them to an impostor for " + _route[hop]);
    _carrier = feed(hop, _carrier);
    _hand = _impostors.feed(_route[hop], _route[hop - 1], _hand);
}

// The router works on some fields of the packets, but inside others.
void Attacker::smuggle(u32 hop) {
    std::vector<Field> fields{_fields.any_field(_hand[0])};
    while (one_in(3))
        fields.push_back(_fields.any_field(_hand[0]));
    for (const Field& field : fields) {
        note("sends " + field.name() + " through " + _route[hop] +
             " in other packets, and takes it back");
        move_field(field, _hand, _carrier);
    }
    _carrier = feed(hop, _carrier);
    for (const Field& field : fields)
        move_field(field, _carrier, _hand);
    set_hop(_hand, hop + 1);
}

// The router works on the packets, but with a field of others.
void Attacker::disguise(u32 hop) {
    if (_hand.size() > 1 && one_in(2)) {
        note("keeps back the last packet");
        _hand.pop_back();
    }
    const Field field = _fields.any_field(_hand[0]);
    note("replaces " + field.name() + " for " + _route[hop] + ", and restores it afterwards");
    const Packets originals = _hand;
    move_field(field, _carrier, _hand);
    _carrier = feed(hop, _carrier);
    cross(hop);
    move_field(field, originals, _hand);
}

// Afterwards it adds the changes of both routers together, as if they had come in order.
void Attacker::visit_later_router_first(u32 hop) {
    if (hop + 2 >= _route.size())
        return cross(hop);
    note("visits " + _route[hop + 1] + " before " + _route[hop]);
    Packets early = _hand;
    set_hop(early, hop + 1);
    early = feed(hop + 1, early);
    const Packets originals = _hand;
    cross(hop);

    const Field proof{Field::Area::header, sizeof(Prefix), max_header_size};
    xor_field(proof, originals, _hand);
    xor_field(proof, early, _hand);
    set_hop(_hand, hop + 2);
    for (u32 later = hop + 2; later < _route.size() && !_hand.empty(); ++later)
        cross(later);
    _hand.clear();
}

} // namespace attack
