// PathPass's role: it picks out the traffic that may pass a router unprotected.
#pragma once
#include "lib/core/role.hh"
#include "lib/wire/transport.hh"

namespace pathval {

class Exemptions : public Role {
  public:
    static constexpr u16 exempt_output = 1;

    /// Reads one, such as "errors" or "udp to 53".
    [[nodiscard]] bool add(Chars words, Text& why);

    void process(Burst burst, Context& context) override;

  private:
    struct Rule {
        enum class Kind : u8 { all, errors, icmp, protocol, to_port, from_port };

        Kind kind;
        u8 protocol;
        u16 port;

        [[nodiscard]] bool parse(Chars words);
        [[nodiscard]] bool parse_traffic(Chars word);
        [[nodiscard]] bool parse_port(Chars direction, Chars number);
        bool matches(const Datagram& packet, const Transport& transport) const;
    };

    bool is_exempt(Datagram packet) const;

    Array<Rule> _rules;
};

} // namespace pathval
