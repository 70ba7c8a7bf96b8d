// What one node knows: its paths, and its keys for the previous, current and next epoch.
#pragma once
#include "lib/keys/topology.hh"
#include "lib/wire/prefix.hh"

namespace pathval {

/// Names a key. `session` and `node` are zero where a kind of key has none.
struct KeyName {
    static constexpr u32 longest_kind = 7;

    char kind[longest_kind + 1];
    SessionId session;
    Be32 node;
    Be32 epoch;

    KeyName() = default;
    KeyName(Chars of_kind, u32 in_epoch, const SessionId& of_session = {}, NodeId of_node = nobody)
        : kind{}, session(of_session), node(of_node), epoch(in_epoch) {
        for (u32 i = 0; i < smaller(of_kind.size(), longest_kind); ++i)
            kind[i] = lower_case(of_kind[i]);
    }
};

/// The three epochs in force. Tables of keys have one slot for each.
class Epochs {
  public:
    static constexpr u32 slots = 3;
    static constexpr u32 current_slot = 1;

    Epochs() = default;
    explicit Epochs(u32 in_use) : _previous(in_use - 1) {}

    u32 at(u32 slot) const { return _previous + slot; }
    u32 in_use() const { return at(current_slot); }
    /// The slot that a packet names: `slots` or more if its keys are retired.
    u32 slot_of(u32 tag) const { return (tag - _previous) % epoch_tags; }

  private:
    u32 _previous = 0;
};

struct NodeKeys : Allocated {
    static constexpr u32 longest_key = 65536;

    Block network{};
    Text scheme;
    u32 bits = 0;         // of public keys; 0 for the scheme's default
    bool in_band = false; // whether hosts get their session keys by DRKey
    Epochs epochs;
    NodeId self = nobody; // nobody for the authority
    Topology topology;
    Map<KeyName, Array<u8>> keys;

    Chars name() const { return topology.name_of(self); }

    /// Adds a key of `size` zero bytes to be filled in; null when memory runs out.
    u8* add(const KeyName& key, u32 size) {
        Array<u8>* const bytes = keys.insert(key);
        return bytes && (bytes->size() == size || bytes->extend(size)) ? bytes->data() : nullptr;
    }

    /// The key of this name and size, or null.
    const u8* require(const KeyName& key, u32 size, Text& why) const {
        const Array<u8>* const bytes = keys.find(key);
        if (bytes && bytes->size() == size)
            return bytes->data();
        fail(why, name(), " has no usable '", key.kind, "' key for epoch ", u32(key.epoch),
             "; make the key files again with the same settings as PathInfo's");
        return nullptr;
    }

    [[nodiscard]] bool copy(const KeyName& key, Block& out, Text& why) const {
        const u8* const bytes = require(key, sizeof out, why);
        if (bytes)
            copy_bytes(&out, bytes, sizeof out);
        return bytes != nullptr;
    }

    /// Prepares the `count` AES keys that stand under one name.
    [[nodiscard]] bool expand(const KeyName& key, AesKey* out, u32 count, Text& why) const {
        const u8* const bytes = require(key, count * sizeof(Block), why);
        for (u32 i = 0; bytes && i < count; ++i)
            crypto().expand(reinterpret_cast<const Block*>(bytes)[i], out[i]);
        return bytes != nullptr;
    }
};

} // namespace pathval
