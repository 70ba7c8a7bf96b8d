// Elements that know Ethernet, IPv4 and UDP headers.
#include "standard.hh"
#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <cstdio>

namespace miniclick {
namespace {

constexpr uint32_t ether_size = 14, ip_size = 20, udp_size = 8;
/// Offsets in the IPv4 header (RFC 791) and in the UDP header (RFC 768).
enum { ip_length = 2, ip_id = 4, ip_ttl = 8, ip_protocol, ip_sum, ip_src = 12, ip_dst = 16 };
enum { udp_sport = 0, udp_dport = 2, udp_length = 4, udp_sum = 6 };

uint32_t header_length(const unsigned char* ip) {
    return (ip[0] & 15) * 4;
}

/// The ones' complement sum of RFC 1071, continued from `sum`.
uint16_t add_words(const unsigned char* bytes, uint32_t length, uint64_t sum = 0) {
    for (uint32_t i = 0; i + 1 < length; i += 2)
        sum += load16(bytes + i);
    if (length % 2)
        sum += bytes[length - 1] << 8;
    while (sum >> 16)
        sum = (sum & 0xFFFF) + (sum >> 16);
    return sum;
}

struct AddressArg {
    static bool parse(const String& text, uint32_t& address, const ArgContext& = {}) {
        return inet_pton(AF_INET, text.c_str(), &address) == 1;
    }
};

struct EtherAddressArg {
    static bool parse(const String& text, std::array<uint8_t, 6>& a, const ArgContext&) {
        int end = -1;
        for (const char* format :
             {"%2hhx:%2hhx:%2hhx:%2hhx:%2hhx:%2hhx%n", "%2hhx-%2hhx-%2hhx-%2hhx-%2hhx-%2hhx%n"})
            if (sscanf(text.c_str(), format, &a[0], &a[1], &a[2], &a[3], &a[4], &a[5], &end) == 6)
                break;
        return end == text.length();
    }
};

class EtherEncap : public Standard {
  public:
    const char* class_name() const override { return "EtherEncap"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        args.read_mp("ETHERTYPE", _type).read_mp("SRC", EtherAddressArg(), _src);
        return args.read_mp("DST", EtherAddressArg(), _dst).complete();
    }

    Packet* simple_action(Packet* packet) override {
        WritablePacket* frame = packet->push(ether_size);
        if (!frame)
            return nullptr;
        unsigned char* at = std::copy(_dst.begin(), _dst.end(), frame->data());
        store16(std::copy(_src.begin(), _src.end(), at), _type);
        frame->set_mac_header(frame->data());
        return frame;
    }

  private:
    uint16_t _type = 0;
    std::array<uint8_t, 6> _src{}, _dst{};
};

class UDPIPEncap : public Standard {
  public:
    const char* class_name() const override { return "UDPIPEncap"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        args.read_mp("SRC", AddressArg(), _src).read_mp("SPORT", _sport);
        args.read_mp("DST", AddressArg(), _dst).read_mp("DPORT", _dport);
        return args.read_p("CHECKSUM", _checksum).complete();
    }

    Packet* simple_action(Packet* payload) override {
        WritablePacket* packet = payload->push(ip_size + udp_size);
        if (!packet)
            return nullptr;
        unsigned char *ip = packet->data(), *udp = ip + ip_size;
        memset(ip, 0, ip_size + udp_size);
        ip[0] = 0x45;
        store16(ip + ip_length, packet->length());
        store16(ip + ip_id, _id++);
        ip[ip_ttl] = 250;
        ip[ip_protocol] = IPPROTO_UDP;
        memcpy(ip + ip_src, &_src, sizeof _src);
        memcpy(ip + ip_dst, &_dst, sizeof _dst);
        store16(ip + ip_sum, ~add_words(ip, ip_size));

        uint32_t length = packet->length() - ip_size;
        store16(udp + udp_sport, _sport);
        store16(udp + udp_dport, _dport);
        store16(udp + udp_length, length);
        if (_checksum) {
            uint16_t pseudo_header = add_words(ip + ip_src, 8, IPPROTO_UDP + length);
            store16(udp + udp_sum, ~add_words(udp, length, pseudo_header));
        }
        packet->set_network_header(ip, ip_size);
        packet->set_dst_ip_anno(IPAddress(_dst));
        return packet;
    }

  private:
    uint32_t _src = 0, _dst = 0;
    uint16_t _sport = 0, _dport = 0, _id = 0;
    /// Off, which is what Click does although its manual says otherwise.
    bool _checksum = false;
};

class StripToNetworkHeader : public Standard {
  public:
    const char* class_name() const override { return "StripToNetworkHeader"; }

    Packet* simple_action(Packet* packet) override {
        int offset = packet->has_network_header() ? packet->network_header_offset() : 0;
        if (offset < 0)
            return packet->push(-offset);
        packet->pull(offset);
        return packet;
    }
};

class MarkIPHeader : public Standard {
  public:
    const char* class_name() const override { return "MarkIPHeader"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        return Args(conf, this, errh).read_p("OFFSET", _offset).complete();
    }

    Packet* simple_action(Packet* packet) override {
        if (_offset < packet->length())
            packet->set_network_header(packet->data() + _offset,
                                       header_length(packet->data() + _offset));
        return packet;
    }

  private:
    unsigned _offset = 0;
};

class CheckIPHeader : public Standard {
  public:
    const char* class_name() const override { return "CheckIPHeader"; }
    const char* port_count() const override { return PORTS_1_1X2; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        args.read_p("OFFSET", _offset).read("CHECKSUM", _checksum).read("VERBOSE", _verbose);
        return args.needs_click("INTERFACES BADSRC GOODDST DETAILS").complete();
    }

    void add_handlers() override { add_readable("drops", _drops); }

    void push(int, Packet* packet) override {
        uint32_t available = packet->length() - std::min(_offset, packet->length());
        const unsigned char* ip = packet->end_data() - available;
        if (const char* fault = find_fault(ip, available)) {
            if (_drops++ == 0 || _verbose)
                click_chatter("%s: IP header check failed: %s", name().c_str(), fault);
            return checked_output_push(1, packet);
        }
        packet->set_network_header(ip, header_length(ip));
        packet->take(available - load16(ip + ip_length));
        packet->set_dst_ip_anno(load_address(ip + ip_dst));
        output(0).push(packet);
    }

  private:
    const char* find_fault(const unsigned char* ip, uint32_t available) const {
        if (available < ip_size)
            return "tiny packet";
        if (ip[0] >> 4 != 4)
            return "bad IP version";
        if (header_length(ip) < ip_size)
            return "bad IP header length";
        if (load16(ip + ip_length) > available || load16(ip + ip_length) < header_length(ip))
            return "bad IP length";
        if (_checksum && add_words(ip, header_length(ip)) != 0xFFFF)
            return "bad IP checksum";
        return nullptr;
    }

    unsigned _offset = 0;
    uint64_t _drops = 0;
    bool _checksum = true, _verbose = false;
};

class DecIPTTL : public Standard {
  public:
    const char* class_name() const override { return "DecIPTTL"; }
    const char* port_count() const override { return PORTS_1_1X2; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        return Args(conf, this, errh).needs_click("ACTIVE MULTICAST").complete();
    }

    void add_handlers() override { add_readable("drops", _drops); }

    Packet* simple_action(Packet* packet) override {
        bool has_header = packet->has_network_header() &&
                          packet->end_data() - packet->network_header() >= int{ip_size};
        if (!has_header || packet->network_header()[ip_ttl] <= 1) {
            if (_drops++ == 0 && !has_header)
                click_chatter("%s: no IP header; put CheckIPHeader before it", name().c_str());
            checked_output_push(1, packet);
            return nullptr;
        }
        WritablePacket* copy = packet->uniqueify();
        if (copy) {
            // RFC 1624, equation 3: the word that holds the TTL falls by 0x0100.
            unsigned char* ip = copy->network_header();
            --ip[ip_ttl];
            store16(ip + ip_sum, ~add_words(ip, 0, (load16(ip + ip_sum) ^ 0xFFFF) + 0xFEFF));
        }
        return copy;
    }

  private:
    uint64_t _drops = 0;
};

class StaticIPLookup : public Standard {
  public:
    const char* class_name() const override { return "StaticIPLookup"; }
    const char* port_count() const override { return "1/-"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        for (const String& text : conf) {
            Route& route = _routes.emplace_back();
            if (!route.parse(text))
                return errh->error("argument %d should be %<ADDR/MASK [GATEWAY] OUTPUT%>",
                                   _routes.size());
            if (route.port < 0 || route.port >= noutputs())
                return errh->error("argument %d bad OUTPUT", _routes.size());
        }
        std::stable_sort(_routes.begin(), _routes.end(), [](const Route& a, const Route& b) {
            return ntohl(a.mask) > ntohl(b.mask);
        });
        return 0;
    }

    void push(int, Packet* packet) override {
        uint32_t destination = packet->dst_ip_anno();
        for (const Route& route : _routes) {
            if ((destination ^ route.address) & route.mask)
                continue;
            if (route.gateway)
                packet->set_dst_ip_anno(IPAddress(route.gateway));
            return output(route.port).push(packet);
        }
        if (++_misses <= 5)
            click_chatter("%s: no route for %s", name().c_str(), inet_ntoa({destination}));
        packet->kill();
    }

  private:
    struct Route {
        uint32_t address = 0, mask = UINT32_MAX, gateway = 0;
        int port = 0;

        bool parse(const String& text) {
            Vector<String> words;
            cp_spacevec(text, words);
            if (words.size() == 3 && (words[1] == "-" || AddressArg::parse(words[1], gateway)))
                words.erase(words.begin() + 1);
            return words.size() == 2 && parse_prefix(words[0]) && IntArg::parse(words[1], port);
        }

        /// The bytes that a mask hides may be left out, as in 10.1/16.
        bool parse_prefix(const String& text) {
            int slash = text.find_left('/');
            String host = text.substring(0, slash), suffix = text.substring(slash + 1);
            if (unsigned bits = 0; slash >= 0 && IntArg::parse(suffix, bits) && bits <= 32)
                mask = htonl(~(uint64_t{UINT32_MAX} >> bits));
            else if (slash >= 0 && !AddressArg::parse(suffix, mask))
                return false;
            for (auto bytes = std::count(host.begin(), host.end(), '.') + 1;
                 bytes < 4 && ntohl(mask) << 8 * bytes == 0; ++bytes)
                host += ".0";
            return AddressArg::parse(host, address);
        }
    };

    Vector<Route> _routes;
    uint64_t _misses = 0;
};

EXPORT_ELEMENT(EtherEncap)
EXPORT_ELEMENT(UDPIPEncap)
EXPORT_ELEMENT(StripToNetworkHeader)
EXPORT_ELEMENT(MarkIPHeader)
EXPORT_ELEMENT(CheckIPHeader)
EXPORT_ELEMENT(DecIPTTL)
EXPORT_ELEMENT(StaticIPLookup)

} // namespace
} // namespace miniclick
