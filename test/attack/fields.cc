#include "test/attack/fields.hh"

#include <algorithm>

namespace attack {
namespace {

using Area = Field::Area;
constexpr u32 all = max_header_size;

Span<u8> area_of(Bytes& packet, Area area) {
    const Datagram view = parsed_view(packet);
    if (!view.ok())
        return {};
    if (area == Area::ip)
        return {view.data, view.header_offset};
    if (protocol_of(view) != data_protocol || !has_whole_header(view))
        return {};
    if (area == Area::header)
        return {view.header(), prefix_of(view).size()};
    return payload_of(view);
}

template <class Combine>
void combine_fields(const Field& field, Packets& donors, Packets& packets, const Combine& combine) {
    for (usize i = 0; i < packets.size() && !donors.empty(); ++i) {
        const Span<u8> from = field.in(donors[i % donors.size()]);
        const Span<u8> to = field.in(packets[i]);
        for (u32 at = 0; at < smaller(from.size(), to.size()); ++at)
            to[at] = combine(to[at], from[at]);
    }
}

} // namespace

Span<u8> Field::in(Bytes& packet) const {
    const Span<u8> whole = area_of(packet, area);
    if (offset >= whole.size())
        return {};
    return {whole.data() + offset, smaller(size, whole.size() - offset)};
}

std::string Field::name() const {
    if (area == Area::payload && size == all)
        return "the payload";
    const char* const names[] = {"IP", "header", "payload"};
    const std::string end = size == all ? "" : std::to_string(offset + size);
    return std::string(names[int(area)]) + "[" + std::to_string(offset) + ":" + end + "]";
}

void move_field(const Field& field, Packets donors, Packets& packets) {
    combine_fields(field, donors, packets, [](u8, u8 donated) { return donated; });
}

void xor_field(const Field& field, Packets donors, Packets& packets) {
    combine_fields(field, donors, packets, [](u8 own, u8 donated) { return u8(own ^ donated); });
}

void set_hop(Packets& packets, u32 hop) {
    for (Bytes& packet : packets) {
        const Span<u8> header = area_of(packet, Area::header);
        if (!header.empty())
            overlay<Prefix>(header.data()).set_hop(hop);
    }
}

void FieldPicker::learn(Bytes before, Bytes after) {
    constexpr usize most_remembered = 64;
    const Span<u8> old = area_of(before, Area::header);
    const Span<u8> changed = area_of(after, Area::header);
    std::vector<Field>& known = _changed[old.size()];
    if (old.size() != changed.size() || known.size() >= most_remembered)
        return;
    for (u32 first = sizeof(Prefix); first < old.size(); ++first) {
        u32 end = first;
        while (end < old.size() && old[end] != changed[end])
            ++end;
        if (end > first)
            known.push_back({Area::header, first, end - first});
        first = end;
    }
}

Field FieldPicker::ip_field(Bytes& packet) {
    const bool is_ipv4 = packet[0] >> 4 == 4;
    const u32 source = is_ipv4 ? offsetof(Ipv4, source) : offsetof(Ipv6, source);
    const u32 size = is_ipv4 ? 4 : 16;
    const Field choices[] = {{Area::ip, source, size},
                             {Area::ip, source + size, size},
                             {Area::ip, source + 2 * size, all},
                             {Area::ip, 0, all}};
    return pick(_random, choices);
}

Field FieldPicker::guessed_field(Bytes& packet) {
    const u32 sizes[] = {1, 2, 3, 4, 8, 16, 16, 16, 32, 48, all, all};
    const u32 size = pick(_random, sizes);
    const u32 alignment = size < 4 ? 1 : 4;
    const u32 offset = _random.below(area_of(packet, Area::header).size());
    return {Area::header, offset / alignment * alignment, size};
}

Field FieldPicker::any_field(Bytes packet) {
    const u32 header_size = area_of(packet, Area::header).size();
    const std::vector<Field>& known = _changed[header_size];
    const u32 draw = _random.below(10);
    if (draw < 1 || header_size == 0)
        return ip_field(packet);
    if (draw < 3)
        return {Area::payload, 0, all};
    if (draw < 6 && !known.empty())
        return known[_random.below(known.size())];
    return guessed_field(packet);
}

// A header's fields for each hop come last, so its end gets more tries.
Field FieldPicker::any_byte(Bytes packet) {
    const u32 header_size = area_of(packet, Area::header).size();
    const u32 draw = _random.below(10);
    if (draw < 1 || header_size == 0)
        return {Area::ip, _random.below(area_of(packet, Area::ip).size()), 1};
    if (draw < 6)
        return {Area::header, header_size - 1 - _random.below(smaller(header_size, 12U)), 1};
    return {Area::header, _random.below(header_size), 1};
}

} // namespace attack
