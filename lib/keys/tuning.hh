// What all nodes of a network must agree on, beside the scheme. It is never taken from a packet.
#pragma once
#include "lib/wire/digest.hh"

namespace pathval {

enum class Mac : u8 { aes, siphash, two_em };

/// A scheme ignores what it has no use for.
struct Tuning {
    u32 group = 0; // 0 for the scheme's default
    u32 bits = 0;
    Mac mac = Mac::aes;
    Hash hash = Hash::sha256;
};

} // namespace pathval
