#include "lib/mask/mask.hh"
#include "lib/mask/header.hh"
#include "lib/mask/keys.hh"

namespace pathval::mask {
namespace {

u32 offset_of_mark_r(const Datagram&) {
    return __builtin_offsetof(Header, mark_r);
}

u32 offset_of_mark_pkt(const Datagram&) {
    return __builtin_offsetof(Header, mark_pkt);
}

constexpr const RoleType* roles[] = {&source_role, &router_role, &destination_role,
                                     &route_forwarder_role, &agent_role};
constexpr const RoleType* tracing_roles[] = {&tracing_source_role, &tracing_router_role,
                                             &tracing_destination_role, &route_forwarder_role};

constexpr const Keyword* keywords[] = {&mac_keyword, &time_slot_keyword, &mask_epoch_keyword,
                                       &weight_keyword};
constexpr const Keyword* tracing_keywords[] = {&mac_keyword, &time_slot_keyword,
                                               &mask_epoch_keyword};

constexpr const NodeAttribute* attributes[] = {&agent_attribute};

constexpr Scheme describe_family(const char* name, u8 code, Variant variant) {
    Scheme mask;
    mask.name = name;
    mask.family = "mask";
    mask.code = code;
    mask.variant = u8(variant);
    mask.keys.types = key_types;
    mask.traits.routers_hash = Traits::Hashing::never;
    mask.traits.routers_find_replays = false;
    mask.postmark_of = [](const Datagram& packet) { return Postmark{header_of(packet).timestamp}; };
    return mask;
}

constexpr Scheme describe(const char* name, u8 code, Variant variant) {
    Scheme mask = describe_family(name, code, variant);
    mask.keywords = keywords;
    mask.attributes = attributes;
    mask.keys.issue = issue_keys;
    mask.roles = roles;
    mask.traits.routers_verify = Traits::Verifying::some_packets;
    mask.proof_offset = offset_of_mark_r;
    return mask;
}

constexpr Scheme describe_tracing(const char* name, u8 code) {
    Scheme mask = describe_family(name, code, Variant::trace);
    mask.keywords = tracing_keywords;
    mask.keys.issue = issue_tracing_keys;
    mask.keys.multipath = true;
    mask.roles = tracing_roles;
    mask.traits.routers_verify = Traits::Verifying::nothing;
    mask.proof_offset = offset_of_mark_pkt; // A later router may overwrite the other two marks.
    return mask;
}

} // namespace

extern constexpr Scheme scheme = describe("mask", 4, Variant::all);
extern constexpr Scheme selected_scheme = describe("mask-selected", 5, Variant::selected);
extern constexpr Scheme trace_scheme = describe_tracing("mask-trace", 6);

} // namespace pathval::mask
