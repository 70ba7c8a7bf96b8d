#include <click/config.h>
#include "elements/common/worker.hh"
#include "elements/common/roleelement.hh"
#include "lib/crypto/crypto.hh"
#include "lib/wire/ip_options.hh"
CLICK_DECLS

namespace {

constexpr pv::u32 link_room = 32; // Ethernet with VLAN tags, and to spare

Packet* packet_of(const pv::Datagram& datagram) {
    return static_cast<Packet*>(datagram.buffer);
}

pv::u8* start_of(const Packet* packet) {
    return const_cast<pv::u8*>(packet->data());
}

void attach(pv::Datagram& datagram, Packet* packet) {
    datagram.buffer = packet;
    datagram.data = start_of(packet) + datagram.link_size;
}

// Where the IP header starts. An annotation that points outside the data is left over from before.
pv::u16 link_size_of(const Packet* packet) {
    const int offset = packet->has_network_header() ? packet->network_header_offset() : 0;
    return offset > 0 && offset <= 0xffff && unsigned(offset) <= packet->length() ? offset : 0;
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

// Brings the packet in line with what the role made of it.
Packet* reshaped(const pv::Datagram& datagram) {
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
    if (datagram.header_offset)
        packet->set_network_header(datagram.data, datagram.header_offset);
    return packet;
}

// Route lookups read the destination from the first annotation bytes, in both IP versions.
void annotate_destination(const pv::Datagram& datagram) {
    const pv::Address address = pv::final_destination(datagram);
    for (int i = 0; i < address.size; ++i)
        packet_of(datagram)->set_anno_u8(i, address.bytes[i]);
}

} // namespace

Worker::Worker(RoleElement& element) : _element(element), _writes(element.writes_packets()) {
    pv::u64 seed = 0;
    pv::random_bytes(&seed, sizeof seed);
    random = pv::Random(seed);
}

inline bool Worker::lend(Packet* packet, int input, pv::Datagram& datagram) {
    const pv::u16 link_size = link_size_of(packet);
    if (_writes && !(packet = packet->uniqueify())) { // which freed it
        ++counters.data[unsigned(pv::Verdict::no_memory)];
        ++drops_by_input[input];
        return false;
    }
    datagram = {};
    datagram.link_size = link_size;
    datagram.length = packet->length() - link_size;
    datagram.input = input;
    attach(datagram, packet);
    return true;
}

inline void Worker::settle(const pv::Datagram& datagram) {
    if (datagram.verdict == pv::Verdict::held) {
        ++held;
        return;
    }
    if (__builtin_expect(!datagram.ok() || !_outputs, false))
        return turn_away(datagram);
    count(datagram);
    _outputs[datagram.output].append(reshaped(datagram));
}

void Worker::turn_away(pv::Datagram datagram) {
    datagram.input = datagram.input < drops_by_input.size() ? datagram.input : 0;
    const bool was_waiting = datagram.verdict == pv::Verdict::incomplete_group ||
                             datagram.verdict == pv::Verdict::no_keys;
    if (_unfinished && was_waiting && _unfinished->push(datagram))
        return;
    count(datagram);
    if (!pv::is_rejection(datagram.verdict) || !_outputs)
        return packet_of(datagram)->kill();

    drops_by_input[datagram.input] += !datagram.control;
    _element.log_rejection(datagram.verdict);
    if (!datagram.control && _element.forgive(datagram))
        _outputs[pv::accepted_output].append(reshaped(datagram));
    else if (_element.reject_output() < _element.noutputs())
        _outputs[_element.reject_output()].append(packet_of(datagram));
    else
        packet_of(datagram)->kill();
}

void Worker::take_over(pv::Role& retired, pv::Role& role) {
    pv::Array<pv::Datagram> unfinished;
    _unfinished = &unfinished;
    retired.flush(*this);
    _unfinished = nullptr;
    for (const pv::Datagram& datagram : unfinished) {
        packet_of(datagram)->set_next(nullptr);
        process(role, datagram.input, packet_of(datagram));
    }
}

void Worker::process(pv::Role& role, int input, Packet* list) {
    while (list) {
        pv::u32 size = 0;
        while (list && size < pv::max_burst) {
            Packet* const packet = list;
            list = list->next();
            size += lend(packet, input, _burst[size]);
        }
        const pv::Burst burst(_burst, size);
        if (size)
            role.process(burst, *this);
        for (const pv::Datagram& datagram : burst)
            settle(datagram);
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
    for (const pv::Datagram& datagram : packets)
        settle(datagram);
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
        annotate_destination(datagram);
    settle(datagram);
}

CLICK_ENDDECLS
ELEMENT_PROVIDES(PathWorker)
