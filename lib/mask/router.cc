// MASK's routers. They keep keys for each AS, and nothing for sessions or packets.
#include "lib/mask/path_marker.hh"

namespace pathval::mask {
namespace {

class RouterBase : public PresetRole {
  public:
    bool load(const Setup& setup) {
        if (setup.options.payload == PayloadPolicy::always ||
            setup.options.payload == PayloadPolicy::adaptive)
            return fail(setup.why,
                        "a MASK router has no key for the payload's hash; leave PAYLOAD out");
        if (setup.options.replay)
            return fail(setup.why, "a MASK router authenticates only some packets; leave REPLAY "
                                   "out, and the destination rejects replays");
        _self = setup.keys.self, _mac = setup.tuning.mac;
        _clock.load(setup);
        for (const Path& path : setup.paths())
            if (setup.serves(path) && !load_path(setup, path))
                return false;
        return _table.compact() && _gate.load(setup) && _reader.load(setup);
    }

    Chars reports() const override { return "key_misses"; }
    void report(Chars, Text& out) override { out << _table.misses.load(); }
    void reset() override { _table.misses.store(0); }
    void inherit(Role& old) override {
        _table.misses.store(static_cast<RouterBase&>(old)._table.misses.load());
    }

  protected:
    struct Work {
        Selection packets;
        Marks marks;
        RouteBuffer route;
    };

    /// The route of a fresh packet that has a hop left, and its keys' time; empty once it has its verdict.
    Route admit(Datagram& packet, u64 now, u64 own_slot, KeyTime& time, RouteBuffer& buffer) const {
        if (!_gate.admit(packet, Header::size_for(1)))
            return {};
        const Header& header = header_of(packet);
        const Route route = _reader.read(packet, buffer);
        time.epoch_slot = _gate.slot(packet);
        const bool admitted =
            packet.require(!route.empty() && header.fields.uid <= agent_uid, Verdict::malformed) &&
            _gate.fresh(packet, header.timestamp, now) &&
            _clock.read(packet, own_slot, time.time_slot) &&
            packet.require(header.prefix.hop() - 1 < max_hops - 1, Verdict::wrong_hop);
        return admitted ? route : Route();
    }

    const KeyTable::Entry* find_keys(Datagram& packet, KeyTable::Name name) const {
        const KeyTable::Entry* const entry = _table.find(name);
        packet.require(entry, Verdict::unknown_session);
        return entry;
    }

    NodeId _self = nobody;
    Mac _mac = Mac::aes;
    Gate _gate;
    RouteReader _reader;

  private:
    bool load_path(const Setup& setup, const Path& path) {
        const Uid uid = uid_of(setup.keys.topology, path);
        if (path.nodes[uid] != _self)
            return _table.add_as(setup, path.nodes[uid], uid);
        for (u32 hop = uid + 1; hop < path.hops(); ++hop)
            if (!_table.add_seeds(setup, {path.nodes[hop], router_seed}, "agent", {},
                                  path.nodes[hop]))
                return false;
        return _table.add_seeds(setup, {path.source(), user_key}, "user", {}, path.source());
    }
};

class Router : public RouterBase {
  public:
    // Algorithm 3, and lines 1-2 of Algorithm 5
    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        const u64 own_slot = _clock.slot_at(context.now);
        work.packets.clear();
        work.marks.clear();
        for (Datagram& packet : burst)
            enter(packet, context.now, own_slot, work);
        work.marks.compute(_mac);

        bool any_from_hosts = false;
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            Datagram& packet = work.packets[lane];
            Header& header = header_of(packet);
            const bool verifies = header.fields.id == _self || is_for_agent(header);
            if (!packet.require(!verifies || header.mark_src == work.marks[lane].first,
                                Verdict::bad_proof))
                continue;
            if (is_for_agent(header)) {
                any_from_hosts = true;
                continue;
            }
            header.mark_r = header.mark_r ^ work.marks[lane].second; // Equation 11
            header.prefix.set_hop(header.prefix.hop() + 1);
        }
        for (u32 lane = 0; any_from_hosts && lane < work.packets.size(); ++lane)
            if (work.packets[lane].ok() && is_for_agent(header_of(work.packets[lane])))
                act_as_agent(work.packets[lane], own_slot, work);
    }

  private:
    static bool is_for_agent(const Header& header) {
        return header.prefix.hop() == header.fields.uid;
    }

    // Whether `id` is a router that verifies, or is empty because the path has none.
    static bool selects_a_router(const Header& header, Route route) {
        const u32 first = header.fields.uid + 1;
        for (u32 hop = first; hop + 1 < route.size(); ++hop)
            if (route[hop] == header.fields.id)
                return header.fields.id != nobody;
        return first + 1 >= route.size() && header.fields.id == nobody;
    }

    void enter(Datagram& packet, u64 now, u64 own_slot, Work& work) const {
        KeyTime time;
        const Route route = admit(packet, now, own_slot, time, work.route);
        if (route.empty())
            return;
        Header& header = header_of(packet);
        const u32 hop = header.prefix.hop(), uid = header.fields.uid;
        if (!packet.require(hop + 1 < route.size() && route[hop] == _self, Verdict::wrong_hop) ||
            !_gate.came_from(packet, route[hop - 1]) ||
            !packet.require(selects_a_router(header, route), Verdict::bad_proof))
            return;
        const KeyTable::Entry* const keys =
            find_keys(packet, is_for_agent(header) ? KeyTable::Name{route[0], user_key}
                                                   : KeyTable::Name{route[uid], uid});
        if (!keys)
            return;
        if (_reader.variant() == Variant::selected && header.fields.id != _self &&
            !is_for_agent(header)) {
            header.prefix.set_hop(hop + 1);
            return;
        }
        work.marks.add_hop(packet, _reader.variant(), _table.key(*keys, time), hop, route[hop - 1],
                           _self);
        work.packets.add(packet);
    }

    // Algorithm 5, lines 3-4
    void act_as_agent(Datagram& packet, u64 own_slot, Work& work) const {
        KeyTime time{_gate.slot(packet), 0};
        _clock.read(packet, own_slot, time.time_slot);
        if (packet.require(mark_for_routers(packet, _reader.read(packet, work.route),
                                            _reader.variant(), _mac, _table, time, work.marks),
                           Verdict::unknown_session))
            prefix_of(packet).set_hop(agent_uid + 1);
    }
};

// Section VII-A. The router at hop i replaces the mark with probability 1/i, so each of those that
// a packet passes is equally likely to be the one that the destination sees.
class TracingRouter : public RouterBase {
  public:
    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        const u64 own_slot = _clock.slot_at(context.now);
        work.packets.clear();
        work.marks.clear();
        for (Datagram& packet : burst) {
            KeyTime time;
            const Route route = admit(packet, context.now, own_slot, time, work.route);
            const KeyTable::Entry* const keys =
                route.empty() ? nullptr : find_keys(packet, {route[0], host_uid});
            if (!keys)
                continue;
            Header& header = header_of(packet);
            const u32 hop = header.prefix.hop();
            if (context.random.below(hop) == 0) {
                work.marks.add_hop(packet, Variant::trace, _table.key(*keys, time), hop, nobody,
                                   _self);
                work.packets.add(packet);
                header.fields.flag = u8(hop << position_shift), header.fields.id = _self;
            }
            header.prefix.set_hop(hop + 1);
        }
        work.marks.compute(_mac);
        for (u32 lane = 0; lane < work.packets.size(); ++lane) {
            Header& header = header_of(work.packets[lane]);
            header.mark_src = work.marks[lane].first, header.mark_r = work.marks[lane].second;
        }
    }
};

} // namespace

Own<Role> make_router(const Setup& setup) {
    return make_role<Router>(setup);
}

Own<Role> make_tracing_router(const Setup& setup) {
    return make_role<TracingRouter>(setup);
}

} // namespace pathval::mask
