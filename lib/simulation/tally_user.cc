#include "lib/simulation/tally.hh"

namespace pathval::simulation {

static void keep_earliest(u64& earliest, u64 time) {
    if (earliest == 0 || time < earliest)
        earliest = time;
}

// Clears all but the first ten bits, so a bin is at most 0.2% wide.
static u64 bin_of(u64 latency) {
    constexpr u64 first_of_eleven_bits = 1 << 10;
    u32 dropped = 0;
    while (latency >> dropped >= first_of_eleven_bits)
        ++dropped;
    return latency >> dropped << dropped;
}

bool Tally::add(const Ending& ending) {
    const Label& label = ending.label;
    if (!label.is_data())
        return true;
    Flow* const flow = _flows.insert(label.flow);
    if (!flow)
        return false;

    if (!label.has(Label::copy))
        flow->add_origin(label);
    if (label.has(Label::attacked))
        flow->add_attack(ending);
    if (ending.fate == Fate::delivered)
        return flow->add_delivery(ending);
    if (ending.fate == Fate::lost)
        ++flow->lost;
    else if (!label.has(Label::attacked))
        ++flow->honest_rejected;
    if (label.has(Label::overflowed))
        ++flow->overflowed;
    return true;
}

void Tally::Flow::add_origin(const Label& label) {
    ++sent;
    if (!label.has(Label::has_left))
        return;
    ++headers;
    header_bytes += label.header_size;
}

void Tally::Flow::add_attack(const Ending& ending) {
    ++attacked;
    if (ending.fate == Fate::lost) // no node could have caught it
        return;
    keep_earliest(first_attack, ending.sent_at + u64(1000) * ending.label.attacked_after);
    if (ending.fate == Fate::delivered)
        ++missed;
    if (ending.fate == Fate::rejected) {
        ++caught;
        keep_earliest(first_catch, ending.ended_at);
    }
}

bool Tally::Flow::add_delivery(const Ending& ending) {
    ++delivered;
    if (ending.label.has(Label::altered) || ending.label.has(Label::copy))
        return true;
    ++intact;
    intact_bytes += ending.bytes;
    keep_earliest(first_delivery, ending.ended_at);
    last_delivery = ending.ended_at;

    const u64 latency = ending.ended_at - ending.sent_at;
    Bin* const bin = latencies.insert(bin_of(latency));
    if (!bin)
        return false;
    if (bin->packets == 0)
        bin->first_latency = latency;
    ++bin->packets;
    bin->sum_of_differences += i64(latency) - i64(bin->first_latency);
    return true;
}

void Tally::write(Text& out) const {
    for (const auto& flow : _flows) {
        out << "{\"flow\": " << flow.key;
        flow.value.write(out);
        out << "}\n";
    }
}

void Tally::Flow::write(Text& out) const {
    const struct {
        const char* name;
        u64 value;
    } members[] = {
        {"sent", sent},
        {"delivered", delivered},
        {"lost", lost},
        {"overflowed", overflowed},
        {"honest_rejected", honest_rejected},
        {"intact", intact},
        {"intact_bytes", intact_bytes},
        {"headers", headers},
        {"header_bytes", header_bytes},
        {"attacked", attacked},
        {"caught", caught},
        {"missed", missed},
        {"first_attack", first_attack},
        {"first_catch", first_catch},
        {"first_delivery", first_delivery},
        {"last_delivery", last_delivery},
    };
    for (const auto& member : members)
        out << ", \"" << member.name << "\": " << member.value;

    out << ", \"latencies\": [";
    const char* separator = "";
    for (const auto& entry : latencies) {
        const Bin& bin = entry.value;
        const u64 mean = bin.first_latency + bin.sum_of_differences / i64(bin.packets);
        out << separator << "[" << mean << ", " << bin.packets << "]";
        separator = ", ";
    }
    out << "]";
}

} // namespace pathval::simulation
