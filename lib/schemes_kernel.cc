// The schemes that the kernel cannot run. They stay in the list, so that asking for one says why.
#include "lib/atomos/atomos.hh"
#include "lib/swiftparade/swiftparade.hh"

namespace pathval {

static u32 no_proof(const Datagram&) {
    return ~0U;
}

static constexpr Scheme user_level_only(const char* name, const char* family) {
    const char* const why = "it needs public-key libraries, so it runs at user level only";
    return {name, family, 0, {nullptr}, nullptr, no_proof, nullptr, why};
}

const Scheme atomos::scheme = user_level_only("atomos", "atomos");
const Scheme atomos::paper_scheme = user_level_only("atomos-paper", "atomos");
const Scheme swiftparade::scheme = user_level_only("swiftparade", "swiftparade");
const Scheme swiftparade::paper_scheme = user_level_only("swiftparade-paper", "swiftparade");

} // namespace pathval
