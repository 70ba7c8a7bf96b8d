// The base of the elements that make a simulated network, and the label that they give each packet.
#pragma once
#include "elements/common/listelement.hh"
#include "elements/common/probabilityarg.hh"
#include "lib/simulation/label.hh"
CLICK_DECLS

namespace sim = pathval::simulation;

/// It takes and sends one packet at a time, on one thread. Each element says for itself that it is
/// push only, since Click's element map takes nothing from a base class that is no element.
class SimulatedElement : public ListElement {
  public:
    int initialize(ErrorHandler* errh) override {
        if (click_max_cpu_ids() > 1)
            return errh->error("a simulation works on one thread; run Click without -j");
        return 0;
    }

    void push(int input, Packet* packet) final { take(input, packet); }
#if HAVE_BATCH
    void push_batch(int input, PacketBatch* batch) final {
        list_of(batch).for_each([&](Packet* packet) { take(input, packet); });
    }
#endif

  protected:
    static constexpr ProbabilityArg probability_arg{sim::Lottery::probability_bits};

    virtual void take(int input, Packet* packet) = 0;

    /// Frees the packet if the output is not connected.
    void send(int port, Packet* packet) {
        if (port >= noutputs()) {
            packet->kill();
            return;
        }
        Departures one{};
        one.append(packet);
        push_list(port, one);
    }

    /// Both are in nanoseconds.
    static pv::u64 now() {
        return Timestamp::now().nsecval();
    }
    static pv::u64 time_sent(const Packet* packet) {
        return packet->timestamp_anno().nsecval();
    }

    static sim::Label label_of(const Packet* packet) {
        return read_annotation<sim::Label>(packet, label_at);
    }
    static void set_label(Packet* packet, const sim::Label& label) {
        write_annotation(packet, label_at, label);
    }

    /// While a packet is on a link: when it arrives.
    static pv::u64 time_due(const Packet* packet) {
        return read_annotation<pv::u64>(packet, time_due_at);
    }
    static void set_time_due(Packet* packet, pv::u64 time) {
        write_annotation(packet, time_due_at, time);
    }

  private:
    // These keep clear of the destination address, and of FastClick's batch count.
    static constexpr int time_due_at = 16;
    static constexpr int label_at = 32;
    static_assert(label_at + sizeof(sim::Label) <= Packet::anno_size, "the label must fit");

    template <class T>
    static T read_annotation(const Packet* packet, int offset) {
        T value;
        pv::copy_bytes(&value, packet->anno_u8() + offset, sizeof value);
        return value;
    }
    template <class T>
    static void write_annotation(Packet* packet, int offset, const T& value) {
        pv::copy_bytes(packet->anno_u8() + offset, &value, sizeof value);
    }
};

CLICK_ENDDECLS
