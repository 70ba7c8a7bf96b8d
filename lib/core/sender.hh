// What every source does before it makes a proof: pick the session, and number the packet.
#pragma once
#include "lib/core/address_check.hh"
#include "lib/core/spreader.hh"
#include "lib/wire/ip.hh"

namespace pathval {

struct Stamp {
    u32 sequence;
    u32 timestamp;
};

/// A session's counter. All source elements of a node share it.
class SequenceCounter : public Shared {
  public:
    explicit SequenceCounter(u32 first) { _state.store(first); }

    /// Takes `count` numbers. Threads read the clock at slightly different moments, so the time
    /// is kept from falling here: a receiver would take that for a restart.
    Stamp take(u64 now, u32 count);

  private:
    Atomic<u64> _state; // the last timestamp, and the next number
};

/// Sessions are numbered from 0, in the order of the paths that start at this node.
class Sender {
  public:
    /// The sessions that lead to one destination.
    struct Target {
        u32 number; // from 0
        AddressCheck::Ends ends;
        Array<u32> sessions;
        Spreader spreader; // it has their paths, if there are several

        /// The session for a packet that route() has taken.
        u32 next_session(const Datagram& packet) {
            if (sessions.size() == 1)
                return sessions[0];
            return sessions[spreader.take(packet)];
        }
        /// The same for a source that sends a group of packets in each session's turn. It calls
        /// end_turn() once the group is whole.
        u32 current_session(const Datagram& packet) {
            if (sessions.size() == 1)
                return sessions[0];
            return sessions[spreader.peek(packet)];
        }
    };

    [[nodiscard]] bool load(const Setup& setup);

    /// See Target::current_session().
    void end_turn(u32 target_number) { _targets.begin()[target_number].value.spreader.pass_turn(); }

    /// Parses the packet and finds its destination, or rejects it and returns null.
    Target* route(Datagram& packet) {
        if (!parse_ip(packet))
            return nullptr;
        Target* target = _only;
        if (!target)
            target = route_by_address(packet);
        if (!target)
            return nullptr;
        if (!_address_check.may_send(packet, target->ends))
            return nullptr;
        return target;
    }

    /// Whether the packet may grow by `bytes`; rejects it if not.
    bool fits(Datagram& packet, u32 bytes) const {
        return packet.require(packet.length + bytes <= smaller(_mtu, longest_packet(packet)),
                              Verdict::too_big);
    }

    Stamp stamp(u32 session, u64 now, u32 count = 1) {
        return _counters[session]->take(now, count);
    }

    /// Inserts a header of `size` bytes into a packet that has the room, and writes its prefix.
    void open_header(Datagram& packet, u32 size, u32 sequence,
                     u32 slot = Epochs::current_slot) const {
        constexpr u32 first_hop = 1;
        const Prefix prefix =
            Prefix::make(protocol_of(packet), size, _code, _epochs.version_at(slot),
                         _epochs.at(slot), first_hop, sequence);
        insert_header(packet, prefix);
        if (_sets_dont_fragment)
            set_dont_fragment(packet);
    }

    /// All of the above for a packet that goes alone, under the keys in `slot`. False if it is rejected.
    bool start(Datagram& packet, u32 session, u32 size, Context& context, Be32& timestamp,
               u32 slot = Epochs::current_slot) {
        if (!fits(packet, size))
            return false;
        if (!context.reserve(packet, size))
            return false;
        const Stamp taken = stamp(session, context.now);
        open_header(packet, size, taken.sequence, slot);
        timestamp = taken.timestamp;
        return true;
    }

  private:
    bool add_session(const Path& path, const Setup& setup);
    bool load_spreaders(const Array<const Path*>& paths, const Setup& setup);
    bool load_sessions(const Setup& setup);
    bool load_addresses(const Setup& setup);
    Target* route_by_address(Datagram& packet);

    u32 _code = 0;
    u32 _mtu = 0;
    bool _sets_dont_fragment = false;
    Epochs _epochs;
    Array<SequenceCounter*> _counters;
    Map<NodeId, Target> _targets;
    Target* _only = nullptr; // if it is set, all packets go there, whatever their addresses
    AddressBook _addresses;  // of the targets
    AddressCheck _address_check;
};

} // namespace pathval
