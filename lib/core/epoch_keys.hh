#pragma once
#include "lib/core/scheme.hh"

namespace pathval {

/// Some AES keys that stand under one name, prepared for each epoch in force.
class EpochKeys {
  public:
    [[nodiscard]] bool load(const Setup& setup, Chars kind, const SessionId& session, u32 count) {
        _count = count;
        if (!_keys.extend(Epochs::slots * count))
            return false;
        for (u32 slot = 0; slot < Epochs::slots && count > 0; ++slot)
            if (!setup.keys.expand({kind, setup.keys.epochs.at(slot), session},
                                   &_keys[slot * count], count, setup.why))
                return false;
        return true;
    }

    Span<const AesKey> in(u32 slot) const { return {_keys.data() + slot * _count, _count}; }

  private:
    Array<AesKey> _keys;
    u32 _count = 0;
};

} // namespace pathval
