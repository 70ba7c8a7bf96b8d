// The Internet checksum (RFC 1071).
#pragma once
#include "lib/base/endian.hh"

namespace pathval {

/// Adds the carries back in, which makes a one's complement sum of 16 bits.
inline u16 folded(u32 sum) {
    sum = (sum & 0xffff) + (sum >> 16);
    return u16(sum + (sum >> 16));
}

/// The sum of the 16-bit words in at most 128 KB. An odd byte at the end gets a zero after it.
inline u32 sum_of_words(const u8* bytes, u32 size) {
    u32 sum = 0;
    for (u32 at = 0; at + 1 < size; at += 2)
        sum += (bytes[at] << 8) | bytes[at + 1];
    if (size % 2 == 1)
        sum += bytes[size - 1] << 8;
    return sum;
}

/// What a checksum becomes when one word that it covers changes (RFC 1624, equation 3).
inline u16 checksum_after_change(u16 checksum, u16 old_word, u16 new_word) {
    const u32 sum = u16(~checksum) + u16(~old_word) + new_word;
    return u16(~folded(sum));
}

} // namespace pathval
