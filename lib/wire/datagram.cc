#include "lib/wire/datagram.hh"

namespace pathval {

const char* name_of(Verdict verdict) {
    static const char* const names[] = {"accepted",        "held",          "absorbed",
                                        "aside",           "bad proof",     "altered payload",
                                        "wrong hop",       "wrong address", "incomplete group",
                                        "replay",          "too late",      "stale",
                                        "unknown session", "unprotected",   "wrong scheme",
                                        "fragmented",      "malformed",     "too big",
                                        "no path",         "no keys",       "too many requests",
                                        "no memory",       "table full",    "not returned",
                                        "dropped"};
    static_assert(sizeof names / sizeof *names == verdict_count, "one name for each verdict");
    return names[u32(verdict)];
}

} // namespace pathval
