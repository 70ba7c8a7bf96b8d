// Integers in network byte order, at any alignment.
#pragma once
#include "lib/base/platform.hh"

namespace pathval {

template <class T>
struct BigEndian {
    u8 bytes[sizeof(T)];

    BigEndian() = default;
    BigEndian(T value) {
        value = swapped(value);
        copy_bytes(bytes, &value, sizeof value);
    }
    operator T() const {
        T value;
        copy_bytes(&value, bytes, sizeof value);
        return swapped(value);
    }

  private:
    static T swapped(T value) {
        if constexpr (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
            return value;
        else if constexpr (sizeof value == 2)
            return __builtin_bswap16(value);
        else if constexpr (sizeof value == 4)
            return __builtin_bswap32(value);
        else
            return __builtin_bswap64(value);
    }
};

using Be16 = BigEndian<u16>;
using Be32 = BigEndian<u32>;
using Be64 = BigEndian<u64>;

/// Views bytes as a structure whose members are all made of bytes.
template <class T>
T& overlay(u8* bytes) {
    static_assert(alignof(T) == 1, "wire structures have no alignment");
    return *reinterpret_cast<T*>(bytes);
}

template <class T>
const u8* bytes_of(const T& value) {
    return reinterpret_cast<const u8*>(&value);
}

} // namespace pathval
