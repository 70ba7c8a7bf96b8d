#include "lib/deployment/prober.hh"
#include "lib/deployment/peers.hh"

namespace pathval::probing {
namespace {

constexpr Keyword interval = Keyword("INTERVAL", "The time from one probe of a path to the next.")
                                 .milliseconds(1, 3'600'000)
                                 .by_default(100);

class Prober : public Role, public Periodic {
  public:
    bool load(const Setup& setup) {
        if (setup.scheme.keys.multipath)
            return fail(setup.why, "under ", setup.scheme.name,
                        " the routers choose among the paths, so a host cannot probe one; choose "
                        "another scheme");
        _interval_ms = setup.value_of(interval);
        if (!load_peers(setup, _peers))
            return false;
        for (const Path& path : setup.paths())
            if (!note_far_end(path, setup.keys.self))
                return false;
        return true;
    }

    // Data goes on untouched. A probe ends here, even one that we cannot use.
    void process(Burst burst, Context& context) override {
        for (Datagram& packet : burst) {
            Datagram parsed = packet.copy();
            if (!parse_ip(parsed) || !probe_in(parsed))
                continue;
            packet.control = true;
            packet.verdict = receive(parsed, context);
        }
    }

    u32 period_ms() const override { return _interval_ms; }

    void upkeep(u64) override {
        for (const auto& peer : _peers)
            peer.value.choose_paths();
    }

    void remind(Context& context) override {
        ++_round;
        for (const auto& peer : _peers)
            if (peer.value.is_probed())
                start_round(peer.value, context);
    }

    void inherit(Role& old) override { _round = static_cast<Prober&>(old)._round; }

    void stop_steering() const {
        for (const auto& peer : _peers)
            for (const WatchedPath& path : peer.value.paths)
                path.use->is_resting.store(false);
    }

    void write_paths(Text& out) const {
        for (const auto& peer : _peers) {
            if (!peer.value.is_probed())
                continue;
            for (const WatchedPath& path : peer.value.paths) {
                out << (path.health->is_up() ? "up" : "down") << "\t";
                out << (path.use->is_resting.load() ? "resting" : "in use") << "\t";
                out << path.nodes << "\n";
            }
        }
    }

  private:
    // False when memory runs out.
    bool note_far_end(const Path& path, NodeId self) {
        if (path.source() != self && path.destination() != self)
            return true;
        NodeId* const far_end = _far_ends.insert(id_of(path));
        if (!far_end)
            return false;
        *far_end = path.source() == self ? path.destination() : path.source();
        return true;
    }

    void start_round(const Peer& peer, Context& context) const {
        for (const WatchedPath& path : peer.paths) {
            path.health->end_round();
            Probe request{};
            request.icmp.first = u16(path.health->token());
            request.icmp.second = _round;
            request.way = path.id;
            request.probed = path.id;
            request.token = path.health->token();
            send(request, /*is_request*/ true, peer.from, peer.to, context);
        }
        peer.choose_paths();
    }

    Verdict receive(const Datagram& packet, Context& context) const {
        const Probe& probe = *probe_in(packet);
        const NodeId* const far_end = _far_ends.find(probe.probed);
        const Peer* const peer = far_end ? _peers.find(*far_end) : nullptr;
        if (!peer)
            return Verdict::no_path;
        if (icmp_kind_of(packet) == IcmpKind::echo_request) {
            answer(packet, *peer, context);
            return Verdict::absorbed;
        }
        // Another site may have seen the token on a link, but it cannot use this address.
        if (!(source_address(packet) == peer->to))
            return Verdict::wrong_address;
        const WatchedPath* const path = peer->find(probe.probed);
        if (!path || probe.token != path->health->token())
            return Verdict::bad_proof;
        path->health->note_answer();
        return Verdict::absorbed;
    }

    // The answer takes the same path backwards, so that both hosts come to the same view of it. If
    // the peer's paths are not ours reversed, it takes each of ours, since any may be down.
    static void answer(const Datagram& request, const Peer& peer, Context& context) {
        Probe reply = *probe_in(request);
        const bool has_reverse = peer.find(reply.probed) != nullptr;
        for (const WatchedPath& path : peer.paths) {
            if (has_reverse && path.id != reply.probed)
                continue;
            reply.way = path.id;
            send(reply, /*is_request*/ false, destination_address(request), source_address(request),
                 context);
        }
    }

    static void send(const Probe& fields, bool is_request, const Address& from, const Address& to,
                     Context& context) {
        const bool is_over_ipv4 = from.size == 4;
        const u32 ip_size = is_over_ipv4 ? sizeof(Ipv4) : sizeof(Ipv6);
        Datagram packet;
        if (!context.create(packet, ip_size + sizeof(Probe)))
            return;
        write_ip_header(packet, from, to, is_over_ipv4 ? protocol::icmp : protocol::icmpv6);
        Probe& probe = overlay<Probe>(packet.header());
        probe = fields;
        probe.icmp.type = echo_type_for(packet, is_request);
        copy_bytes(probe.signature, Probe::signature_text, sizeof probe.signature);
        write_icmp_checksum(packet);
        packet.set_aside(probe_output);
        context.send(packet);
    }

    u32 _interval_ms = 0;
    u16 _round = 0;
    Peers _peers;
    Map<PathId, NodeId> _far_ends; // of the paths that start or end here
};

constexpr const Keyword* keywords[] = {&interval};
constexpr RoleHandler handlers[] = {
    {"paths", "A line for each probed path: up or down, in use or resting, and its nodes.",
     read_by<Prober, &Prober::write_paths>},
};

} // namespace

constexpr RoleType role = role_type<Prober>(Duty::source)
                              .named("prober")
                              .serving_any_scheme()
                              .with_keywords(keywords)
                              .with_handlers(handlers)
                              .sending_later();

void stop_steering(Role& prober) {
    static_cast<Prober&>(prober).stop_steering();
}

} // namespace pathval::probing
