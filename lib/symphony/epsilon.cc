#include "lib/symphony/epsilon.hh"

namespace pathval::symphony {

// A version-1 router decrypts anything under E(i), so the new keys come from a hash of that.
void derive_layer_keys(const Block& shared, LayerKeys& keys) {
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

void Epsilons::add(const WholeHeader& header, const Block& epsilon, const LayerKeys& keys) {
    const u32 lane = _size;
    ++_size;
    const Tags& tags = header.tags;
    _is_bound[lane] = header.is_bound();
    TweakInput& input = _inputs[lane];
    input.digest = header.own_digest;
    input.prefix = header.prefix.at_hop(0);
    input.timestamp = header.time;
    input.group = tags.group;
    input.order = tags.order;
    input.size = tags.size;
    input.zero = 0;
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
        if (_is_bound[lane])
            xor_bytes(_epsilons[lane].bytes, _tweaks[lane].bytes, sizeof(Block));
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
