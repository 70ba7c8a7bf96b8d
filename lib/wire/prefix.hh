// The eight bytes that every scheme's header starts with, and the protocol's limits.
#pragma once
#include "lib/base/endian.hh"

namespace pathval {

constexpr u8 data_protocol = 253; // RFC 3692
constexpr u8 control_protocol = 254;
constexpr u32 oldest_wire_version = 1;
constexpr u32 newest_wire_version = 2;

constexpr u32 max_hops = 63;
constexpr u32 max_header_size = 2048;
constexpr u32 max_ip_headers_size = 2048; // all that lies ahead of our header
constexpr u32 epoch_tags = 8;
constexpr u32 version_numbers = 4; // that the prefix has room for
/// A scheme has a format for each pair of a version and an epoch tag.
constexpr u32 formats_per_scheme = version_numbers * epoch_tags;
constexpr u32 key_setup_code = 31; // the last code that fits the prefix; schemes have those below

constexpr bool is_our_protocol(u8 protocol) {
    return protocol == data_protocol || protocol == control_protocol;
}

/// Whether a router can stand at this hop index: after the source, and with a hop still to come.
constexpr bool is_router_position(u32 hop) {
    return hop >= 1 && hop < max_hops;
}

struct Prefix {
    u8 next_header;
    u8 length; // in units of 8 bytes, not counting these
    Be16 bits; // scheme 5, version 2, epoch 3, hop 6
    Be32 sequence;

    static Prefix make(u8 next_header, u32 size, u32 scheme, u32 version, u32 epoch, u32 hop,
                       u32 sequence) {
        const u32 epoch_tag = epoch % epoch_tags;
        const u16 bits = u16((scheme << 11) | (version << 9) | (epoch_tag << 6) | hop);
        return {next_header, u8(size / 8 - 1), bits, sequence};
    }

    u32 size() const { return 8 * (length + 1U); }
    u32 scheme() const { return bits >> 11; }
    u32 version() const { return (bits.bytes[0] >> 1) & 3; }
    /// Whether it has this scheme's code, and a version that we can read.
    bool is_scheme(u32 code) const {
        return scheme() == code && version() >= oldest_wire_version &&
               version() <= newest_wire_version;
    }
    /// The scheme, the version and the epoch tag, as one number.
    u32 format() const { return u32(bits) >> 6; }
    u32 epoch_tag() const { return format() % epoch_tags; }
    u32 hop() const { return bits.bytes[1] & max_hops; }

    void set_hop(u32 hop) { bits.bytes[1] = u8((bits.bytes[1] & ~max_hops) | hop); }
    /// The hop index must be below max_hops.
    void next_hop() { ++bits.bytes[1]; }
    Prefix at_hop(u32 hop) const {
        Prefix prefix = *this;
        prefix.set_hop(hop);
        return prefix;
    }
};

} // namespace pathval
