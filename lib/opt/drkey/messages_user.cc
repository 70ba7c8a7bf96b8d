#include "lib/opt/drkey/messages.hh"

namespace pathval::opt::drkey {
namespace {

/// Takes parts off the front of a body. Once it has run short, all that it gives is empty.
class Reader {
  public:
    explicit Reader(Span<u8> body) : _rest(body) {}

    Span<u8> take(u32 size) {
        _short |= size > _rest.size();
        if (_short)
            return {};
        const Span<u8> part(_rest.data(), size);
        _rest = {part.end(), _rest.size() - size};
        return part;
    }
    template <class T>
    Span<const T> take(u32 count) {
        const Span<u8> bytes = take(count * sizeof(T));
        return {reinterpret_cast<const T*>(bytes.data()), u32(bytes.size() / sizeof(T))};
    }

    bool take_path(Path& path) {
        const Span<const Be32> hops = take<Be32>(1);
        if (hops.empty() || hops[0] < 1 || hops[0] > max_hops)
            return false;
        for (const Be32 node : take<Be32>(hops[0] + 1))
            if (!path.nodes.push(node))
                return false;
        return !_short;
    }

    u32 left() const { return _rest.size(); }
    bool fitted() const { return !_short && _rest.empty(); }

  private:
    Span<u8> _rest;
    bool _short = false;
};

} // namespace

Bytes encode(const Path& path) {
    Bytes bytes = join(Be32(path.hops()));
    for (const NodeId node : path.nodes)
        bytes = join(bytes, Be32(node));
    return bytes;
}

SessionId session_id(const RsaNumber& key, const Path& path, u64 time) {
    const Bytes input = join(key, encode(path), Be64(time));
    return sha256(input.data(), input.size()).head;
}

bool is_message(Datagram& packet) {
    Datagram parsed = packet;
    packet.control = parse_ip(parsed) && protocol_of(parsed) == control_protocol;
    if (!packet.control || !has_whole_header(parsed) ||
        !prefix_of(parsed).is_scheme(key_setup_code))
        return false;
    packet = parsed;
    return packet.control = true;
}

bool parse(Datagram& packet, bool extended, Message& message) {
    const Kind kind = message.kind = kind_of(packet);
    const bool figure_2_only = kind == Kind::offer || kind == Kind::answer;
    if (prefix_of(packet).size() != sizeof(Header) || kind < Kind::request || kind > Kind::ask)
        return packet.reject(Verdict::malformed);
    if (figure_2_only && !extended)
        return packet.reject(Verdict::wrong_scheme);
    const Header& header = overlay<Header>(packet.header());
    message.version = header.prefix.version();
    message.run = {0, header.session, header.time};

    Reader body(payload_of(packet));
    if (kind == Kind::request || figure_2_only) {
        if (!body.take_path(message.path))
            return packet.reject(Verdict::malformed);
        message.source = body.take<Party>(1).data();
        if (!extended)
            message.sealed = body.take(sizeof(RsaFactor) + seal_overhead);
        else if (kind != Kind::offer)
            message.destination = body.take<Party>(1).data();
    }
    if (kind == Kind::request || kind == Kind::records || (kind == Kind::keys && extended))
        message.records = body.take<Record>(body.left() / sizeof(Record));
    else if (!figure_2_only)
        message.sealed = body.take(larger(body.left(), seal_overhead));
    return packet.require(body.fitted(), blame_fragments(packet, Verdict::malformed));
}

void send(Kind kind, u32 version, const Run& run, const Route& route, const Bytes& body, u16 output,
          Context& context) {
    Datagram packet;
    if (!context.create(packet, (route.own.size == 4 ? sizeof(Ipv4) : sizeof(Ipv6)) +
                                    sizeof(Header) + body.size()))
        return;
    packet.control = true, packet.output = output;
    write_ip_header(packet, route.own, route.peer, control_protocol);
    overlay<Header>(packet.header()) = {Prefix::make(Ipv6::no_next_header, sizeof(Header),
                                                     key_setup_code, version, run.epoch,
                                                     kind == Kind::request, u32(kind)),
                                        run.session, run.time};
    std::copy(body.begin(), body.end(), payload_of(packet).data());
    context.send(packet);
}

} // namespace pathval::opt::drkey
