#include "lib/symphony/epsilon.hh"

namespace pathval::symphony {

// A version-1 router decrypts anything under E(i), so the new keys come from a hash of that.
static void derive_layer_keys(const Block& shared, LayerKeys& keys) {
    struct {
        char label[16];
        Block shared;
    } input{"pathval onion 2", shared};
    Digest derived = sha256(&input, sizeof input);
    crypto().expand(shared, keys.unbound);
    crypto().expand(derived.head, keys.cipher);
    crypto().expand(derived.tail, keys.tweak);
    wipe(&input, sizeof input);
    wipe(&derived, sizeof derived);
}

bool Onion::load(const Setup& setup, const SessionId& session, u32 layers) {
    _layers = layers;
    if (layers == 0)
        return true;
    if (!_keys.extend(Epochs::slots * layers))
        return false;
    for (u32 slot = 0; slot < Epochs::slots; ++slot) {
        const KeyName name("onion", setup.keys.epochs.at(slot), session);
        const u8* const bytes = setup.keys.require(name, layers * sizeof(Block), setup.why);
        if (!bytes)
            return false;
        const Block* const shared = reinterpret_cast<const Block*>(bytes);
        for (u32 layer = 0; layer < layers; ++layer)
            derive_layer_keys(shared[layer], _keys[slot * layers + layer]);
    }
    return true;
}

void Epsilons::add(const WholeHeader& header, const Block& epsilon, const LayerKeys& keys) {
    const u32 lane = _size++;
    const Tags& tags = header.tags;
    _is_bound[lane] = header.is_bound();
    _inputs[lane] = {header.own_digest,
                     header.prefix.at_hop(0),
                     header.time,
                     tags.group,
                     tags.order,
                     tags.size,
                     0};
    _epsilons[lane] = epsilon;
    choose_keys(lane, keys);
}

void Epsilons::choose_keys(u32 lane, const LayerKeys& keys) {
    _cipher_keys[lane] = _is_bound[lane] ? &keys.cipher : &keys.unbound;
    _tweak_keys[lane] = &keys.tweak;
}

void Epsilons::use(const LayerKeys& keys) {
    for (u32 lane = 0; lane < _size; ++lane)
        choose_keys(lane, keys);
}

void Epsilons::xor_tweaks() {
    crypto().cmac(_tweak_keys, Messages::of(_inputs), _tweaks, _size);
    for (u32 lane = 0; lane < _size; ++lane) {
        if (!_is_bound[lane])
            continue;
        for (u32 i = 0; i < sizeof(Block); ++i)
            _epsilons[lane].bytes[i] ^= _tweaks[lane].bytes[i];
    }
}

void Epsilons::put_layer_on() {
    crypto().encrypt(_cipher_keys, _epsilons, _size);
    xor_tweaks();
}

void Epsilons::take_layer_off() {
    xor_tweaks();
    crypto().decrypt(_cipher_keys, _epsilons, _size);
}

} // namespace pathval::symphony
