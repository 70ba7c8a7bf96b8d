#include "lib/wire/address.hh"

namespace pathval {

static u32 count_of(Chars text, char wanted) {
    u32 count = 0;
    for (const char c : text)
        count += c == wanted;
    return count;
}

static bool parse_ipv4(Chars text, u8* bytes) {
    if (count_of(text, '.') != 3)
        return false;
    for (u32 i = 0, part = 0; i < 4; ++i) {
        if (!text.take_until('.').to_number(part) || part > 255)
            return false;
        bytes[i] = u8(part);
    }
    return true;
}

// Groups between single colons; the last may be an IPv4 address.
static bool parse_groups(Chars text, u8* bytes, u32& size) {
    for (u32 left = text.empty() ? 0 : count_of(text, ':') + 1; left > 0; --left) {
        const Chars group = text.take_until(':');
        if (left == 1 && size <= 12 && parse_ipv4(group, bytes + size)) {
            size += 4;
            return true;
        }
        if (group.empty() || group.size() > 4 || size == 16)
            return false;
        u32 value = 0;
        for (const char digit : group) {
            if (hex_value(digit) < 0)
                return false;
            value = value << 4 | hex_value(digit);
        }
        bytes[size++] = u8(value >> 8);
        bytes[size++] = u8(value);
    }
    return true;
}

// RFC 4291, section 2.2.
static bool parse_ipv6(Chars text, u8* bytes) {
    u32 gap = 0, front = 0, back = 0;
    while (gap < text.size() && !text.after(gap).starts_with("::"))
        ++gap;
    if (!parse_groups(Chars(text.data(), gap), bytes, front))
        return false;
    if (gap == text.size())
        return front == 16;
    u8 ending[16];
    if (!parse_groups(text.after(gap + 2), ending, back) || front + back >= 16)
        return false;
    copy_bytes(bytes + 16 - back, ending, back);
    return true;
}

Address Address::masked(u32 bits) const {
    Address result = of(bytes, u8(bits / 8));
    result.size = size;
    if (bits % 8)
        result.bytes[bits / 8] = bytes[bits / 8] & u8(0xff00 >> bits % 8);
    return result;
}

bool AddressPrefix::parse(Chars text) {
    const bool has_length = count_of(text, '/') > 0;
    const Chars written = text.take_until('/');
    const bool ipv6 = count_of(written, ':') > 0;
    address = {{}, u8(ipv6 ? 16 : 4)};
    u32 length = 8 * address.size;
    if (!(ipv6 ? parse_ipv6 : parse_ipv4)(written, address.bytes) ||
        (has_length && !text.to_number(length)) || length > 8U * address.size)
        return false;
    bits = u8(length);
    address = address.masked(bits);
    return true;
}

Text& operator<<(Text& text, const AddressPrefix& prefix) {
    const u8* const bytes = prefix.address.bytes;
    if (prefix.address.size == 4)
        text << bytes[0] << "." << bytes[1] << "." << bytes[2] << "." << bytes[3];
    else
        for (u32 at = 0; at < 16; at += 2)
            text << (at ? ":" : "") << Hex{bytes + at, 2};
    return text << "/" << prefix.bits;
}

} // namespace pathval
