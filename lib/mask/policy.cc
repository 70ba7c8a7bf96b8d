#include "lib/mask/policy.hh"

namespace pathval::mask {

Block Policy::random(Epoch epoch, u32 index) const {
    const Be32 input[4] = {epoch.first, epoch.number, index, 0};
    return cmac(key, input, sizeof input);
}

void Policy::share_out(u32 length, u32* shares) const {
    u64 total = 0, sum = 0;
    for (const u32 weight : weights)
        total += weight;
    for (u32 row = 0, given = 0; row < rows(); given += shares[row++]) {
        sum += weights[row];
        shares[row] = u32(length * sum / total) - given;
    }
}

// Drawing without replacement: routers cannot foresee the order, yet the counts come out exact.
Schedule::Turn Schedule::next(const Policy& policy, Sender& sender, u32 session, u64 now) {
    const Guard<Lock> guard(_lock);
    const Stamp stamp = sender.stamp(session, now);
    if (_seq == _length) {
        _epoch = {stamp.sequence, u8(_epoch.number + 1)};
        _seq = 0;
        _length = policy.length(_epoch);
        policy.share_out(_length, _left);
    }
    if (_seq % 4 == 0)
        _draws = policy.random(_epoch, 1 + _seq / 4);
    u32 draw = u32(u64(overlay<Be32>(_draws.bytes + _seq % 4 * 4)) * (_length - _seq) >> 32);
    u32 row = 0;
    while (draw >= _left[row])
        draw -= _left[row++];
    --_left[row];
    return {stamp, _epoch.number, u16(_seq++), row};
}

} // namespace pathval::mask
