#include <click/config.h>
#include "elements/common/worker.hh"
#include "elements/common/roleelement.hh"
#include "lib/crypto/crypto.hh"
#include "lib/wire/ip_options.hh"
CLICK_DECLS

namespace {

constexpr pv::u32 link_room = 32; // Ethernet with VLAN tags, and to spare

void attach(pv::Datagram& datagram, Packet* packet) {
    datagram.buffer = packet;
    datagram.data = const_cast<pv::u8*>(packet->data()) + datagram.link_size;
}

// One copy, with room ahead; the annotations come along.
Packet* copy_of(const Packet* packet, pv::u16 link_size, pv::u32 headroom) {
    Packet* const copy = Packet::make(headroom + link_room, packet->data(), packet->length(), 0);
    if (!copy)
        return nullptr;
    copy->copy_annotations(packet);
    if (packet->has_network_header() && packet->network_header_offset() == link_size &&
        link_size + packet->network_header_length() <= packet->length())
        copy->set_network_header(copy->data() + link_size, packet->network_header_length());
    if (link_size)
        copy->set_mac_header(copy->data());
    return copy;
}

// Route lookups read the destination from the first annotation bytes, in both IP versions.
void annotate_destination(Packet* packet, const pv::Datagram& datagram) {
    const pv::Address address = pv::final_destination(datagram);
    for (int i = 0; i < address.size; ++i)
        packet->set_anno_u8(i, address.bytes[i]);
}

} // namespace

Worker::Worker(RoleElement& element)
    : reject_output(element.reject_output() < element.noutputs() ? element.reject_output() : -1),
      _element(element), _writes(element.writes_packets()),
      _rejects_in_runs(element.rejects_plainly()) {
    pv::u64 seed = 0;
    pv::random_bytes(&seed, sizeof seed);
    random = pv::Random(seed);
}

bool Worker::allocate() {
    return drops_by_input.extend(_element.neighbours()) &&
           _other_outputs.extend(_element.noutputs() - 1);
}

Packet* Worker::unshared(Packet* packet, int input) {
    if (Packet* const own = packet->uniqueify())
        return own;
    ++counters.data[unsigned(pv::Verdict::no_memory)]; // and it was freed
    ++drops_by_input[input];
    return nullptr;
}

Packet* Worker::resized(const pv::Datagram& datagram) {
    Packet* packet = packet_of(datagram);
    pv::u8* const start = datagram.data - datagram.link_size;
    if (const long shift = start - packet->data()) {
        if (shift < 0)
            packet = packet->push(-shift); // reserve() made the room, so this cannot fail
        else
            packet->pull(shift);
        if (datagram.link_size)
            packet->set_mac_header(start);
        else if (packet->has_mac_header())
            packet->clear_mac_header(); // the stripped link header is no longer ahead of the data
    }
    if (const pv::u32 padding = packet->length() - datagram.link_size - datagram.length)
        packet->take(padding);
    return packet;
}

// Settles the packets from `first` on that came by its input and have its verdict, and returns the next.
const pv::Datagram* Worker::reject_run(const pv::Datagram* first, const pv::Datagram* end) {
    Departures run{};
    const pv::Datagram* next = first;
    do
        run.append(packet_of(*next++));
    while (next != end && next->verdict == first->verdict && next->input == first->input &&
           !next->control);
    counters.data[unsigned(first->verdict)] += run.count;
    drops_by_input[first->input] += run.count;
    _element.log_rejection(first->verdict);
    if (reject_output < 0)
        run.for_each([](Packet* packet) { packet->kill(); });
    else
        rejected.append(run);
    return next;
}

// The same as settle() for each, with the list and the counts in registers.
void Worker::settle_all(pv::Burst packets) {
    for (const pv::Datagram *next = packets.begin(), *const end = packets.end(); next != end;) {
        if (!is_plain(*next)) {
            next = is_plainly_rejected(*next) ? reject_run(next, end) : (settle(*next), next + 1);
            continue;
        }
        Departures run{};
        run.head = run.tail = reshaped(*next++);
        for (run.count = 1; next != end && is_plain(*next); ++run.count) {
            Packet* const packet = reshaped(*next++);
            run.tail->set_next(packet);
            run.tail = packet;
        }
        run.tail->set_next(nullptr);
        accepted.append(run);
        counters.data[unsigned(pv::Verdict::accepted)] += run.count;
    }
}

void Worker::settle_otherwise(pv::Datagram datagram) {
    datagram.input = datagram.input < drops_by_input.size() ? datagram.input : 0;
    const bool was_waiting = datagram.verdict == pv::Verdict::incomplete_group ||
                             datagram.verdict == pv::Verdict::no_keys;
    if (_unfinished && was_waiting && _unfinished->push(datagram))
        return;
    ++(datagram.control ? counters.control : counters.data)[unsigned(datagram.verdict)];
    if (datagram.ok())
        return append(datagram.output, reshaped(datagram));
    if (datagram.verdict == pv::Verdict::absorbed)
        return packet_of(datagram)->kill();

    drops_by_input[datagram.input] += !datagram.control;
    _element.log_rejection(datagram.verdict);
    if (!datagram.control && _element.forgive(datagram))
        append(pv::accepted_output, reshaped(datagram));
    else if (reject_output >= 0)
        append(reject_output, packet_of(datagram));
    else
        packet_of(datagram)->kill();
}

void Worker::take_over(pv::Role& retired, pv::Role& role) {
    pv::Array<pv::Datagram> unfinished;
    _unfinished = &unfinished;
    retired.flush(*this);
    _unfinished = nullptr;
    for (const pv::Datagram& datagram : unfinished)
        process_one(role, datagram.input, packet_of(datagram));
}

void Worker::process(pv::Role& role, int input, Packet* list) {
    while (list) {
        pv::Datagram* end = _burst;
        while (list && end != _burst + pv::max_burst) {
            Packet* const packet = list;
            list = list->next();
            end += lend(packet, input, *end);
        }
        const pv::Burst burst(_burst, end - _burst);
        if (!burst.empty())
            role.process(burst, *this);
        settle_all(burst);
    }
}

bool Worker::reserve(pv::Datagram& datagram, pv::u32 headroom) {
    Packet* const packet = packet_of(datagram);
    if (!packet->shared() && (headroom == 0 || packet->headroom() >= headroom + link_room))
        return true;
    Packet* const copy = copy_of(packet, datagram.link_size, headroom);
    if (!copy)
        return datagram.reject(pv::Verdict::no_memory);
    packet->kill();
    attach(datagram, copy);
    return true;
}

void Worker::release(pv::Burst packets) {
    held -= packets.size();
    settle_all(packets);
}

bool Worker::create(pv::Datagram& datagram, pv::u32 length) {
    Packet* const packet = Packet::make(link_room, nullptr, length, 0);
    if (!packet) {
        ++counters.control[unsigned(pv::Verdict::no_memory)];
        return false;
    }
    packet->set_timestamp_anno(Timestamp::now());
    datagram = {};
    datagram.length = length;
    attach(datagram, packet);
    return true;
}

bool Worker::duplicate(const pv::Datagram& datagram, pv::Datagram& copy) {
    Packet* const packet = copy_of(packet_of(datagram), datagram.link_size, 0);
    if (packet)
        attach(copy = datagram, packet);
    return packet;
}

void Worker::send(pv::Datagram& datagram) {
    if (datagram.control)
        annotate_destination(packet_of(datagram), datagram);
    settle(datagram);
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(PathWorker)
