// One thread's side of an element: it lends Click's packets to a role, and sorts and counts them after.
#pragma once
#include "elements/common/departures.hh"
#include "lib/base/pause.hh"
#include "lib/core/role.hh"
CLICK_DECLS

struct Counters {
    pv::u64 data[pv::verdict_count];
    pv::u64 control[pv::verdict_count];
};

class RoleElement;

class Worker final : public pv::Context {
  public:
    explicit Worker(RoleElement& element);
    [[nodiscard]] bool allocate();

    /// All that follows needs this, or the element's pause.
    pv::Pause::Pass pass;

    /// Gives a list of packets to the role, burst by burst.
    void process(pv::Role& role, int input, Packet* list);
    void process_one(pv::Role& role, int input, Packet* packet) {
        if (!lend(packet, input, _burst[0]))
            return;
        role.process({_burst, 1}, *this);
        settle(_burst[0]);
    }
    /// Flushes the role of an earlier configuration, and gives `role` what that could not finish.
    void take_over(pv::Role& retired, pv::Role& role);

    bool reserve(pv::Datagram& packet, pv::u32 headroom) override;
    void release(pv::Burst packets) override;
    bool create(pv::Datagram& packet, pv::u32 length) override;
    bool duplicate(const pv::Datagram& packet, pv::Datagram& copy) override;
    void send(pv::Datagram& packet) override;

    /// What is ready to leave.
    Departures& output(int port) {
        return port == 0 ? accepted : port == reject_output ? rejected : _other_outputs[port - 1];
    }
    Departures accepted{}, rejected{};
    const int reject_output; // -1 if it is not connected
    bool uses_other_outputs = false, holds_more = false;

    Counters counters{};
    pv::Array<pv::u64> drops_by_input;
    pv::i64 held = 0; // negative if this thread released what another held

  private:
    static Packet* packet_of(const pv::Datagram& datagram) {
        return static_cast<Packet*>(datagram.buffer);
    }
    /// Brings the packet in line with what the role made of it.
    static Packet* reshaped(const pv::Datagram& datagram) {
        Packet* packet = packet_of(datagram);
        if (packet->data() + datagram.link_size != datagram.data ||
            packet->end_data() != datagram.data + datagram.length)
            packet = resized(datagram);
        if (datagram.header_offset)
            packet->set_network_header(datagram.data, datagram.header_offset);
        return packet;
    }
    static Packet* resized(const pv::Datagram& datagram);
    static bool is_plain(const pv::Datagram& datagram) {
        return datagram.ok() && !datagram.control && datagram.output == pv::accepted_output;
    }

    bool is_plainly_rejected(const pv::Datagram& datagram) const {
        return pv::is_rejection(datagram.verdict) && !datagram.control && _rejects_in_runs &&
               !_unfinished;
    }

    bool lend(Packet* packet, int input, pv::Datagram& datagram) {
        // An annotation that points outside the data is left over from before.
        const pv::usize offset = pv::usize(packet->network_header()) - pv::usize(packet->data());
        const pv::u16 link_size =
            offset <= pv::smaller<pv::u32>(packet->length(), 0xffff) && packet->has_network_header()
                ? offset
                : 0;
        if (__builtin_expect(_writes && packet->shared(), false) &&
            !(packet = unshared(packet, input)))
            return false;
        datagram = {const_cast<pv::u8*>(packet->data()) + link_size,
                    packet,
                    packet->length() - link_size,
                    link_size,
                    pv::u16(input),
                    0,
                    0,
                    0,
                    pv::Verdict::accepted,
                    false};
        return true;
    }
    Packet* unshared(Packet* packet, int input);

    void settle(const pv::Datagram& datagram) {
        if (__builtin_expect(is_plain(datagram), true)) {
            ++counters.data[unsigned(pv::Verdict::accepted)];
            accepted.append(reshaped(datagram));
        } else if (datagram.verdict == pv::Verdict::held) {
            ++held, holds_more = true;
        } else if (is_plainly_rejected(datagram)) {
            reject_run(&datagram, &datagram + 1);
        } else {
            settle_otherwise(datagram);
        }
    }
    void settle_all(pv::Burst packets);
    const pv::Datagram* reject_run(const pv::Datagram* first, const pv::Datagram* end);
    void settle_otherwise(pv::Datagram datagram);
    void append(int port, Packet* packet) {
        uses_other_outputs |= port != 0;
        output(port).append(packet);
    }

    RoleElement& _element;
    bool _writes, _rejects_in_runs;
    pv::Array<Departures> _other_outputs;
    pv::Array<pv::Datagram>* _unfinished = nullptr; // during take_over()
    pv::Datagram _burst[pv::max_burst];
};

CLICK_ENDDECLS
