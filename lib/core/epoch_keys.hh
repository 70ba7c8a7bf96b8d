#pragma once
#include "lib/core/scheme.hh"

namespace pathval {

/// Some AES keys that stand under one name, prepared for each epoch in force.
class EpochKeys {
  public:
    [[nodiscard]] bool load(const Setup& setup, KeyKind kind, const SessionId& session, u32 count,
                            NodeId node = nobody) {
        _count = count;
        if (!_keys.extend(Epochs::slots * count))
            return false;
        for (u32 slot = 0; slot < Epochs::slots && count > 0; ++slot)
            if (!setup.keys.expand({kind, setup.keys.epochs.at(slot), session, node},
                                   &_keys[slot * count], count, setup.why))
                return false;
        return true;
    }

    /// For keys that belong to one epoch.
    [[nodiscard]] bool load(u32 slot, Span<const Block> keys) {
        _count = keys.size();
        if (!_keys.extend(Epochs::slots * _count))
            return false;
        for (u32 i = 0; i < _count; ++i)
            crypto().expand(keys[i], _keys[slot * _count + i]);
        return true;
    }

    /// For one key in each epoch.
    [[nodiscard]] bool load_by_slot(Span<const Block> keys) {
        _count = 1;
        if (!_keys.extend(Epochs::slots))
            return false;
        for (u32 slot = 0; slot < Epochs::slots; ++slot)
            crypto().expand(keys[slot], _keys[slot]);
        return true;
    }

    Span<const AesKey> in(u32 slot) const { return {_keys.data() + slot * _count, _count}; }

  private:
    Array<AesKey> _keys;
    u32 _count = 0;
};

} // namespace pathval
