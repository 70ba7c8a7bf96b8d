#include "lib/opt/audit_log.hh"
#include "lib/wire/ip_options.hh"

namespace pathval::opt {

bool AuditLog::allocate(u32 capacity) {
    const Guard<Lock> guard(_lock);
    return !_entries.empty() || _entries.extend(capacity);
}

void AuditLog::record(const Entry& entry, const Datagram& packet) {
    const Guard<Lock> guard(_lock);
    if (_size == _entries.size()) {
        _forgotten += at(0).finding == Finding::unchecked;
        _oldest = (_oldest + 1) % _size--;
    }
    at(_size++) = entry;
    _own = final_destination(packet), _source = source_address(packet);
}

void AuditLog::audit() {
    const Guard<Lock> guard(_lock);
    check_revealed();
    _auditing = true;
}

bool AuditLog::needs(Epochs epochs, Need& need) {
    const Guard<Lock> guard(_lock);
    for (u32 i = 0; _auditing && i < _size; ++i) {
        Entry& entry = at(i);
        const Revealed& revealed = _revealed[entry.epoch % Epochs::slots];
        if (entry.finding != Finding::unchecked ||
            (revealed.known && revealed.epoch == entry.epoch))
            continue;
        if (entry.epoch - epochs.at(0) < Epochs::slots)
            return need = {entry.epoch, _own, _source}, true;
        entry.finding = Finding::expired; // the routers have wiped those secrets
    }
    return _auditing = false;
}

bool AuditLog::reveal(u32 epoch, Span<const Block> keys) {
    Revealed revealed{epoch, true, {}};
    if (!revealed.keys.extend(keys.size()))
        return false;
    for (u32 i = 0; i < keys.size(); ++i)
        crypto().expand(keys[i], revealed.keys[i]);
    const Guard<Lock> guard(_lock);
    _revealed[epoch % Epochs::slots] = moved(revealed);
    check_revealed();
    return true;
}

// Equation 3
void AuditLog::check_revealed() {
    for (u32 i = 0; i < _size; ++i) {
        Entry& entry = at(i);
        const Revealed& revealed = _revealed[entry.epoch % Epochs::slots];
        if (entry.finding != Finding::unchecked || !revealed.known || revealed.epoch != entry.epoch)
            continue;
        TraceInput input = entry.first;
        for (const AesKey& key : revealed.keys)
            input.chain = cmac(key, &input, sizeof input);
        entry.finding = input.chain == entry.pvf ? Finding::on_path : Finding::deviated;
    }
}

void AuditLog::report(const Text& path, Totals& totals, Text& out) {
    const Guard<Lock> guard(_lock);
    totals.forgotten += _forgotten;
    for (u32 i = 0, run = 0; i < _size; ++i) {
        const Entry& entry = at(i);
        ++totals.entries[u32(entry.finding)];
        if (entry.finding != Finding::deviated)
            continue;
        ++run;
        if (i + 1 < _size && at(i + 1).finding == Finding::deviated &&
            at(i + 1).sequence == entry.sequence + 1)
            continue;
        out << run << "\tdeviated from " << path << ": numbers " << u32(entry.sequence - run + 1)
            << " to " << entry.sequence << "\n";
        run = 0;
    }
}

void AuditLog::reset() {
    const Guard<Lock> guard(_lock);
    _size = 0, _forgotten = 0;
}

} // namespace pathval::opt
