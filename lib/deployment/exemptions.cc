#include "lib/deployment/exemptions.hh"
#include "lib/wire/icmp.hh"

namespace pathval {

bool Exemptions::Rule::parse_traffic(Chars word) {
    constexpr struct {
        const char* word;
        Kind kind;
        u8 protocol;
    } names[] = {
        {"all", Kind::all, 0},
        {"errors", Kind::errors, 0},
        {"icmp", Kind::icmp, 0},
        {"tcp", Kind::protocol, protocol::tcp},
        {"udp", Kind::protocol, protocol::udp},
        {"sctp", Kind::protocol, protocol::sctp},
    };
    for (const auto& name : names) {
        if (!word.is(name.word))
            continue;
        kind = name.kind;
        protocol = name.protocol;
        return true;
    }
    u32 number = 0;
    if (!word.to_number(number) || number >= data_protocol)
        return false;
    kind = Kind::protocol;
    protocol = u8(number);
    return true;
}

bool Exemptions::Rule::parse_port(Chars direction, Chars number) {
    if (!has_ports(protocol))
        return false;
    if (direction.is("to"))
        kind = Kind::to_port;
    else if (direction.is("from"))
        kind = Kind::from_port;
    else
        return false;
    u32 value = 0;
    if (!number.to_number(value) || value > 0xffff)
        return false;
    port = u16(value);
    return true;
}

bool Exemptions::Rule::parse(Chars words) {
    if (!parse_traffic(words.word(0)))
        return false;
    if (words.word(1).empty())
        return true;
    if (!words.word(3).empty())
        return false;
    return parse_port(words.word(1), words.word(2));
}

bool Exemptions::add(Chars words, Text& why) {
    Rule rule{};
    if (!rule.parse(words))
        return fail(why, Quoted{words},
                    " names no traffic; write 'errors', 'icmp', 'all', a protocol such as 'tcp' or "
                    "'89', or a port as in 'udp to 53' or 'udp from 53'");
    if (!_rules.push(rule))
        return out_of_memory(why);
    return true;
}

bool Exemptions::Rule::matches(const Datagram& packet, const Transport& transport) const {
    const Ports* const ports = transport.ports();
    switch (kind) {
    case Kind::all:
        return true;
    case Kind::errors:
        return is_error(icmp_kind_of(packet));
    case Kind::icmp:
        return transport.protocol == icmp_protocol_for(packet);
    case Kind::protocol:
        return transport.protocol == protocol;
    case Kind::to_port:
        return transport.protocol == protocol && ports && ports->destination == port;
    case Kind::from_port:
        return transport.protocol == protocol && ports && ports->source == port;
    }
    return false;
}

// What claims to be protected is never exempt, whatever it carries.
bool Exemptions::is_exempt(Datagram packet) const {
    if (!parse_ip(packet))
        return false;
    if (is_our_protocol(protocol_of(packet)))
        return false;
    const Transport transport = transport_of(packet);
    if (is_our_protocol(transport.protocol)) // as in a fragment of ours
        return false;
    for (const Rule& rule : _rules)
        if (rule.matches(packet, transport))
            return true;
    return false;
}

void Exemptions::process(Burst burst, Context&) {
    for (Datagram& packet : burst)
        if (is_exempt(packet.copy()))
            packet.output = exempt_output;
}

} // namespace pathval
