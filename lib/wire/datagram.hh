// A packet as lib/ sees it, and what can become of it.
#pragma once
#include "lib/base/memory.hh"

namespace pathval {

enum class Verdict : u8 {
    accepted, // leaves on Datagram::output
    held,     // the role keeps it, and releases it later
    absorbed, // a control message that has arrived
    aside,    // a copy or a probe, which the element does not count: see Datagram::set_aside()
    // The rest are rejections.
    bad_proof,
    altered_payload,
    wrong_hop,
    wrong_address,
    incomplete_group,
    replay,
    too_late,
    stale,
    unknown_session,
    unprotected,
    wrong_scheme,
    fragmented,
    malformed,
    too_big,
    no_path,
    no_keys,
    over_rate,
    no_memory,
    table_full,
    not_returned,
    dropped,
};
constexpr u32 verdict_count = u32(Verdict::dropped) + 1;

constexpr bool is_rejection(Verdict verdict) {
    return verdict >= Verdict::bad_proof;
}

/// The words for a verdict in handlers, logs and docs.
const char* name_of(Verdict verdict);

/// An output that no element has.
constexpr u16 no_output = 0xffff;

struct Datagram {
    u8* data;     // the IP header
    void* buffer; // the owner's handle on the memory
    u32 length;
    u16 link_size; // bytes of link header ahead of `data`, which move with it
    u16 input;
    u16 output;
    u16 header_offset;   // where our header is, or will go; set by parse_ip()
    u16 protocol_offset; // the byte that names what is at header_offset
    Verdict verdict;
    bool control;

    u8* header() const { return data + header_offset; }
    /// Field by field, since a wide load of what was just stored in pieces stalls the processor.
    Datagram copy() const {
        Datagram same;
        same.data = data;
        same.buffer = buffer;
        same.length = length;
        same.link_size = link_size;
        same.input = input;
        same.output = output;
        same.verdict = verdict;
        same.control = control;
        same.header_offset = header_offset;
        same.protocol_offset = protocol_offset;
        return same;
    }
    bool ok() const { return verdict == Verdict::accepted; }

    /// Records a rejection, and returns false.
    bool reject(Verdict reason) {
        verdict = reason;
        return false;
    }
    /// For a packet that is no part of the element's traffic. It leaves on `port` uncounted, or is
    /// freed if that is not connected.
    void set_aside(u16 port) {
        verdict = Verdict::aside;
        output = port;
    }
    /// For a control message that reaches a scheme which has none.
    void refuse_control() {
        control = true;
        reject(Verdict::wrong_scheme);
    }
    /// Rejects the packet unless `condition` holds; one that is rejected already keeps its first
    /// reason. Returns whether it is still accepted.
    bool require(bool condition, Verdict otherwise) {
        if (__builtin_expect(!condition, false) && ok())
            verdict = otherwise;
        return ok();
    }
};

constexpr u32 max_burst = 32;
using Burst = Span<Datagram>;

/// Some of a burst's packets. Packet i of a selection is lane i of the crypto kernels.
class Selection {
  public:
    /// Returns the packet's lane.
    u32 add(Datagram& packet) {
        const u32 lane = _size;
        _packets[lane] = &packet;
        _size = lane + 1;
        return lane;
    }
    void clear() { _size = 0; }
    u32 size() const { return _size; }
    Datagram& operator[](u32 lane) const { return *_packets[lane]; }

    /// Takes out the packets that have been rejected, so that the next step spends nothing on
    /// them. The others get new lanes, in the same order, here and in each of the arrays.
    template <class... Items>
    void drop_rejected(Items*... by_lane) {
        u32 kept = 0;
        for (u32 lane = 0; lane < _size; ++lane) {
            if (!_packets[lane]->ok())
                continue;
            _packets[kept] = _packets[lane];
            (move_item(by_lane, lane, kept), ...); // once for each of the arrays
            ++kept;
        }
        _size = kept;
    }

  private:
    template <class Item>
    static void move_item(Item* items, u32 from, u32 to) {
        items[to] = items[from];
    }

    u32 _size = 0;
    Datagram* _packets[max_burst];
};

} // namespace pathval
