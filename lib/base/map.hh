// A hash map for tables that are filled at configuration and read for every packet.
#pragma once
#include "lib/base/endian.hh"
#include "lib/base/memory.hh"

namespace pathval {

/// Mixes the bytes of a key, which must have no padding.
template <class K>
u32 hash_of(const K& key) {
    u64 hash = 0;
    for (usize at = 0; at < sizeof key; at += 8) {
        u64 word = 0;
        copy_bytes(&word, reinterpret_cast<const u8*>(&key) + at,
                   smaller<usize>(8, sizeof key - at));
        hash = (hash ^ (hash >> 29) ^ word) * 0x9e3779b97f4a7c15;
    }
    return u32((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15 >> 32);
}

/// Keys are compared by their bytes. Iteration is in the order of insertion.
template <class K, class V>
class Map {
  public:
    struct Entry {
        K key;
        V value;
    };

    u32 size() const { return _entries.size(); }
    Entry* begin() { return _entries.begin(); }
    Entry* end() { return _entries.end(); }
    const Entry* begin() const { return _entries.begin(); }
    const Entry* end() const { return _entries.end(); }

    const V* find(const K& key) const {
        const u32 entry = _slots.empty() ? 0 : _slots[slot_of(key)];
        return entry ? &_entries[entry - 1].value : nullptr;
    }
    V* find(const K& key) { return const_cast<V*>(static_cast<const Map*>(this)->find(key)); }

    /// The value at this place in the order of insertion.
    const V& value_at(u32 index) const { return _entries[index].value; }

    /// The place in the order of insertion of a value that find() gave.
    u32 index_of(const V& value) const {
        return u32((bytes_of(value) - bytes_of(_entries[0].value)) / sizeof(Entry));
    }

    /// Gives back unused room.
    [[nodiscard]] bool compact() { return _entries.compact(); }

    /// The value under `key`, new if there was none; null when memory runs out.
    /// It may move at the next insertion.
    V* insert(const K& key) {
        if (V* const known = find(key))
            return known;
        if ((2 * size() >= _slots.size() && !grow()) || !_entries.extend(1))
            return nullptr;
        _entries.back().key = key;
        _slots[slot_of(key)] = size();
        return &_entries.back().value;
    }

  private:
    u32 slot_of(const K& key) const {
        const u32 mask = _slots.size() - 1;
        u32 slot = hash_of(key) & mask;
        while (_slots[slot] && !same_bytes(&_entries[_slots[slot] - 1].key, &key, sizeof key))
            slot = (slot + 1) & mask;
        return slot;
    }
    bool grow() {
        Array<u32> slots;
        if (!slots.extend(larger(8U, 2 * _slots.size())))
            return false;
        _slots = moved(slots);
        for (u32 i = 0; i < size(); ++i)
            _slots[slot_of(_entries[i].key)] = i + 1;
        return true;
    }

    Array<Entry> _entries;
    Array<u32> _slots; // 1 + an index into _entries, or 0
};

} // namespace pathval
