#include "lib/mask/authorisation.hh"
#include "lib/mask/keys.hh"

namespace pathval::mask {

MarkKey authorised_key(const MarkKey& rdk, const Block& authenticator, u64 time_slot) {
    Key192 key = derive_key(authenticator, time_slot);
    xor_bytes(reinterpret_cast<u8*>(&key), bytes_of(rdk.bytes), sizeof key);
    return {key, /*prepared*/ nullptr};
}

bool HopKey::load(const Setup& setup) {
    for (u32 slot = 0; slot < Epochs::slots; ++slot) {
        const KeyName name("hop", setup.keys.epochs.at(slot));
        if (!setup.keys.expand(name, &_keys[slot], 1, setup.why))
            return false;
    }
    return true;
}

bool Authenticators::add(const Setup& setup, const Path& path, const Owner& owner) {
    if (!_routes.add(path, variant_of(setup)))
        return false;
    if (!_of_paths.extend(1))
        return false;
    const u32 routers = path.hops() - owner.first_router();
    if (routers == 0)
        return true;
    for (u32 slot = 0; slot < Epochs::slots; ++slot) {
        const KeyName name("auth", setup.keys.epochs.at(slot), path.session);
        const Block* const held = setup.keys.require_blocks(name, routers, setup.why);
        if (!held)
            return false;
        if (!_of_paths.back().by_key_slot[slot].append({held, routers}))
            return false;
    }
    return true;
}

} // namespace pathval::mask
