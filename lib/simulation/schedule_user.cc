#include "lib/simulation/schedule.hh"

#include <charconv>
#include <cmath>

namespace pathval::simulation {

// A number above 0 and below 1.
static double fraction_from(Random& random) {
    constexpr int bits = 52;
    return std::ldexp(double(random.next() >> (64 - bits)) + 0.5, -bits);
}

bool Schedule::load(Chars rate, Chars lengths, Arrivals arrivals, u64 seed, Text& why) {
    if (!read_rate(rate, why))
        return false;
    for (Chars word = lengths.take_word(); !word.empty(); word = lengths.take_word())
        if (!read_share(word, why))
            return false;
    if (_shares.empty())
        return fail(why, "LENGTHS needs a length");
    _arrivals = arrivals;
    _random = Random(mixed(seed));
    // Flows of one rate would otherwise all send at the same moments.
    _time = u64(fraction_from(_random) * double(_mean_gap));
    return true;
}

bool Schedule::read_rate(Chars text, Text& why) {
    double rate = 0;
    const char* const end = std::from_chars(text.begin(), text.end(), rate).ptr;
    const bool is_in_range = rate >= 1e-3 && rate <= 1e9;
    if (end != text.end() || !is_in_range)
        return fail(why, "RATE must be a number from 0.001 to 1000000000");
    _mean_gap = u64(std::llround(1e12 / rate));
    return true;
}

bool Schedule::read_share(Chars word, Text& why) {
    constexpr u32 longest = 65535;
    constexpr u32 heaviest = 1 << 30; // for all together
    Chars weight = word;
    const Chars length = weight.take_until(':');
    Share share{0, 1};
    if (!length.to_number(share.length) || share.length > longest)
        return fail(why, Quoted{word}, " does not start with a length from 0 to 65535");
    if (!weight.empty() && !weight.to_number(share.weight))
        return fail(why, Quoted{word}, " needs a whole number after its colon");
    if (share.weight == 0 || share.weight > heaviest - _total_weight)
        return fail(why, "weights must be above 0, and add up to ", u64(heaviest), " at most");
    _total_weight += share.weight;
    if (!_shares.push(share))
        return out_of_memory(why);
    return true;
}

u64 Schedule::next_time() {
    const u64 time = _time;
    if (_arrivals == Arrivals::even)
        _time += _mean_gap;
    else
        _time += u64(-std::log(fraction_from(_random)) * double(_mean_gap));
    return time / 1000;
}

u32 Schedule::next_length() {
    u32 draw = _random.below(_total_weight);
    const Share* share = _shares.begin();
    while (draw >= share->weight) {
        draw -= share->weight;
        ++share;
    }
    return share->length;
}

} // namespace pathval::simulation
