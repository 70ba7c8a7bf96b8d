#pragma once
#include <click/args.hh>
CLICK_DECLS

/// Parses a number from 0 to 1, in units of 2^-bits.
struct ProbabilityArg {
    int bits;

    bool parse(const String& text, uint32_t& result, const ArgContext& context) const {
        uint32_t value = 0;
        if (!FixedPointArg(bits).parse(text, value) || value > 1U << bits) {
            context.error("expected a number from 0 to 1");
            return false;
        }
        result = value;
        return true;
    }
};

CLICK_ENDDECLS
