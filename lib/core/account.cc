#include "lib/core/account.hh"

namespace pathval {

void Account::add(const Row& row, u32 packets) {
    const Guard<Lock> guard(_lock);
    Counts* const counts = counts_of(row);
    if (!counts) {
        forget(row.second);
        return;
    }
    ++counts->proofs;
    counts->packets += packets;
}

// Null when memory runs out.
Account::Counts* Account::counts_of(const Row& row) {
    Counts* counts = _newer.find(row);
    if (counts)
        return counts;
    if (_newer.size() >= _rows_per_page)
        turn_page();
    counts = _newer.insert(row);
    const Counts* const so_far = _older.find(row);
    if (counts && so_far)
        *counts = *so_far;
    return counts;
}

void Account::turn_page() {
    for (const auto& entry : _older)
        if (!_newer.find(entry.key))
            forget(entry.key.second);
    _older = moved(_newer);
    _newer = {};
}

} // namespace pathval
