#pragma once
#include "elements/common/engine.hh"
CLICK_DECLS

/// Packets bound for one output, linked through next().
struct Departures {
    Packet* head;
    Packet* tail;
    unsigned count;

    void append(const Departures& more) {
        if (count)
            tail->set_next(more.head);
        else
            head = more.head;
        tail = more.tail, count += more.count;
    }
    void append(Packet* packet) {
        packet->set_next(nullptr);
        append({packet, packet, 1});
    }

    /// Removes all. It copies word by word, since a wider load would wait for the stores before it.
    Departures all() {
        Departures taken{};
        if ((taken.count = count)) {
            taken.head = head;
            count = 0;
            __asm__("" : : : "memory");
            taken.tail = tail;
        }
        return taken;
    }

    /// Removes the first `some`, which is from 1 to `count`.
    Departures take(unsigned some) {
        if (some == count)
            return count = 0, Departures{head, tail, some};
        Departures first{head, head, some};
        for (unsigned i = 1; i < some; ++i)
            first.tail = first.tail->next();
        head = first.tail->next(), count -= some;
        first.tail->set_next(nullptr);
        return first;
    }

    /// A visit may give the packet away.
    template <class Visit>
    void for_each(const Visit& visit) const {
        Packet* next = head;
        for (unsigned left = count; left > 0; --left) {
            Packet* const packet = next;
            next = packet->next();
            visit(packet);
        }
    }
};

/// An element that sends packets a list at a time: as a batch, where the engine has those.
class ListElement : public EngineElement {
  protected:
    /// The list must not be empty.
    void emit(int port, const Departures& packets) {
#if HAVE_BATCH
        if (in_batch_mode == BATCH_MODE_YES) {
            constexpr unsigned longest_batch = 4096; // FastClick counts one in 16 bits
            for (Departures rest = packets; rest.count > 0;) {
                const Departures batch = rest.take(pv::smaller(rest.count, longest_batch));
                output(port).push_batch(
                    PacketBatch::make_from_simple_list(batch.head, batch.tail, batch.count));
            }
            return;
        }
#endif
        packets.for_each([&](Packet* packet) {
            packet->set_next(nullptr);
            output(port).push(packet);
        });
    }
};

CLICK_ENDDECLS
