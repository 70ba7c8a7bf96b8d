#include "lib/deployment/error_translator.hh"
#include "lib/keys/address_book.hh"
#include "lib/wire/icmp.hh"

namespace pathval::translation {
namespace {

/// A host needs this much of what followed the IP headers to find its connection (RFC 792).
constexpr u32 least_quoted = 8;
/// An error is not authenticated, so it gets to carry little more.
constexpr u32 most_quoted = 64;

constexpr u32 least_ipv4_mtu = 68;
constexpr u32 least_ipv6_mtu = 1280;

class Translator : public Role {
  public:
    bool load(const Setup& setup) {
        _code = setup.scheme.code;
        _self = setup.keys.self;
        _has_address = setup.keys.topology.has_address(_self);
        return _addresses.add_all(setup.keys.topology);
    }

    void process(Burst burst, Context& context) override {
        for (Datagram& packet : burst) {
            Datagram error = packet.copy();
            if (!parse_ip(error))
                continue;
            if (!is_about_our_packet(error))
                continue;
            take(error, context);
            packet = error;
        }
    }

  private:
    void take(Datagram& error, Context& context) const {
        error.control = true;
        error.verdict = verdict_on(error);
        if (is_rejection(error.verdict))
            return;
        if (!context.reserve(error, 0))
            return;
        translate(error);
    }

    // "Parameter problem" is left out, since it points at a byte that the host never wrote.
    bool is_about_our_packet(const Datagram& error) const {
        if (protocol_of(error) != icmp_protocol_for(error))
            return false;
        const IcmpKind kind = icmp_kind_of(error);
        if (!is_error(kind) || kind == IcmpKind::parameter_problem)
            return false;
        Datagram quote;
        if (!parse_quote(error, quote) || protocol_of(quote) != data_protocol)
            return false;
        if (quote.length < quote.header_offset + sizeof(Prefix))
            return false;
        if (!prefix_of(quote).is_scheme(_code))
            return false;
        return !_has_address || _addresses.owner(source_address(quote)) == _self;
    }

    // This is for an error that is_about_our_packet().
    static Datagram quote_of(const Datagram& error) {
        Datagram quote;
        static_cast<void>(parse_quote(error, quote));
        return quote;
    }

    // Whatever bears another host's address must come with that host's proof.
    bool has_plausible_addresses(const Datagram& error, const Datagram& quote) const {
        const NodeId owner = _addresses.owner(source_address(error));
        if (owner != nobody && owner != _self)
            return false;
        return destination_address(error) == source_address(quote) && !has_options(error);
    }

    Verdict verdict_on(const Datagram& error) const {
        if (!has_good_icmp_checksum(error))
            return Verdict::malformed;
        const Datagram quote = quote_of(error);
        if (!has_plausible_addresses(error, quote))
            return Verdict::wrong_address;

        const u32 header_size = prefix_of(quote).size();
        const u32 needed = quote.header_offset + header_size + least_quoted;
        if (quote.length < needed || stated_length(quote) < needed)
            return Verdict::malformed;

        if (icmp_kind_of(error) != IcmpKind::too_big)
            return Verdict::accepted;
        const u32 mtu = overlay<Icmp>(error.header()).second;
        const u32 least_mtu = is_ipv4(error) ? least_ipv4_mtu : least_ipv6_mtu;
        if (mtu < least_mtu + header_size)
            return Verdict::too_big;
        return Verdict::accepted;
    }

    static void translate(Datagram& error) {
        Datagram quote = quote_of(error);
        const u32 header_size = prefix_of(quote).size();
        const u32 kept = smaller(payload_of(quote).size(), most_quoted);

        // The error's own headers count as the quote's link header, so they move up with it.
        quote.length = stated_length(quote);
        remove_header(quote);
        error.data += header_size;
        shorten(error, error.header_offset + sizeof(Icmp) + quote.header_offset + kept);

        Icmp& icmp = overlay<Icmp>(error.header());
        icmp.first = 0; // It may have told where extensions start (RFC 4884), and those are gone.
        if (icmp_kind_of(error) == IcmpKind::too_big)
            icmp.second = u16(icmp.second - header_size);
        write_icmp_checksum(error);
        error.output = error_output;
    }

    u32 _code = 0;
    NodeId _self = nobody;
    bool _has_address = false;
    AddressBook _addresses;
};

} // namespace

constexpr RoleType role =
    role_type<Translator>(Duty::source).named("translator").serving_any_scheme();

} // namespace pathval::translation
