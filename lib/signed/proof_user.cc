#include "lib/signed/proof.hh"

namespace pathval::signed_route {
namespace {

struct Sieve {
    const std::function<bool(u32, u32)>& hold;
    const std::function<void(u32)>& bad;
    u32 halvings_left;

    // The run is known to fail.
    void search(u32 first, u32 end) {
        if (end - first == 1)
            return bad(first);
        if (halvings_left == 0) {
            for (u32 i = first; i < end; ++i)
                if (!hold(i, i + 1))
                    bad(i);
            return;
        }
        --halvings_left;
        const u32 middle = (first + end) / 2;
        const bool left_holds = hold(first, middle);
        if (!left_holds)
            search(first, middle);
        if (left_holds || !hold(middle, end))
            search(middle, end);
    }
};

} // namespace

void sift(u32 count, const std::function<bool(u32, u32)>& hold,
          const std::function<void(u32)>& bad) {
    if (count > 0 && !hold(0, count))
        Sieve{hold, bad, count / 8 + 9}.search(0, count); // a halving is two tests at most
}

const SecurityLevel* SecurityLevel::find(u32 bits, Text& why) {
    static const SecurityLevel levels[] = {{500, 112},  {600, 124},  {768, 132}, {1024, 160},
                                           {2048, 224}, {3072, 256}, {8192, 384}};
    const u32 wanted = bits == 0 ? default_bits : bits == 7680 ? 8192 : bits;
    for (const SecurityLevel& level : levels)
        if (level.group_bits == wanted)
            return &level;
    fail(why, "BITS must be 500, 600, 768, 1024, 2048, 3072, 7680 or 8192");
    return nullptr;
}

std::vector<u8> secret_bytes(const Issue& issue, KeyKind kind, NodeId node, u32 variety, u32 size) {
    std::vector<u8> bytes(rounded_up(size, sizeof(Block)));
    SessionId name{};
    overlay<Be32>(name.bytes) = variety;
    for (u32 at = 0; at < bytes.size(); at += sizeof(Block))
        overlay<Block>(&bytes[at]) = issue.secret(kind, name, node, at);
    bytes.resize(size);
    return bytes;
}

Big secret_number(const Issue& issue, KeyKind kind, NodeId node, u32 variety, u32 bits) {
    std::vector<u8> bytes = secret_bytes(issue, kind, node, variety, (bits + 7) / 8);
    Big number = Big::leading(bytes.data(), bits);
    wipe(bytes.data(), bytes.size());
    return number;
}

bool grant_number(const Issue& issue, KeyKind kind, const RouteGraph& graph, NodeId node,
                  const Big& number, u32 size) {
    u8* const bytes = issue.to.add({kind, issue.epoch, graph.session, node}, size);
    return bytes && number.write(bytes, size);
}

} // namespace pathval::signed_route
