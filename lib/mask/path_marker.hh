// What a source or its agent does for the routers: Equations 7 and 8.
#pragma once
#include "lib/mask/keys.hh"
#include "lib/mask/marks.hh"

namespace pathval::mask {

/// KeyTable varieties, beside a router's Uids.
enum Variety : u32 { router_seed = 2, user_key = 3 };

/// Sets mark_src and adds the routers' marks to mark_r. It returns false, and changes nothing, if
/// the table lacks one of the routers.
inline bool mark_for_routers(const Datagram& packet, Route route, Variant variant, Mac mac,
                             const KeyTable& table, KeyTime time, Marks& marks) {
    Header& header = header_of(packet);
    u32 selected = max_hops;
    marks.clear();
    for (u32 hop = header.fields.uid + 1; hop + 1 < route.size(); ++hop) {
        if (route[hop] == header.fields.id)
            selected = marks.size();
        else if (variant == Variant::selected)
            continue;
        const KeyTable::Entry* const entry = table.find({route[hop], router_seed});
        if (!entry)
            return false;
        if (marks.size() == 0)
            marks.add_hop(packet, variant, table.key(*entry, time), hop, route[hop - 1],
                          route[hop]);
        else
            marks.add_next_hop(table.key(*entry, time), hop, route[hop - 1], route[hop]);
    }
    marks.compute(mac);
    header.mark_src = selected < marks.size() ? u32(marks[selected].first) : 0;
    for (u32 lane = 0; lane < marks.size(); ++lane)
        header.mark_r = header.mark_r ^ marks[lane].second;
    return true;
}

} // namespace pathval::mask
