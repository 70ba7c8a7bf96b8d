// How keys, and a node's lasting state, are named.
#pragma once
#include "lib/keys/topology.hh"

namespace pathval {

/// What a key is for: a word of one to seven lower-case letters. Secrets derive from it, so a word
/// that does not fit must not be cut short: it does not compile.
struct KeyKind {
    static constexpr u32 longest = 7;

    char text[longest + 1]; // zero after the word

    KeyKind() = default;
    template <usize size>
    constexpr KeyKind(const char (&word)[size]) : text{} {
        static_assert(size > 1 && size <= sizeof text, "a kind of key has one to seven letters");
        for (usize i = 0; i < size; ++i)
            text[i] = word[i];
    }

    /// Reads a word of a key file, in either letter case.
    [[nodiscard]] bool parse(Chars word) {
        if (word.empty() || word.size() > longest)
            return false;
        zero_bytes(text, sizeof text);
        for (u32 i = 0; i < word.size(); ++i) {
            text[i] = lower_case(word[i]);
            if (text[i] < 'a' || text[i] > 'z')
                return false;
        }
        return true;
    }
};

/// Names a key. `session` and `node` are zero where a kind of key has none.
struct KeyName {
    KeyKind kind;
    SessionId session;
    Be32 node;
    Be32 epoch;

    KeyName() = default;
    KeyName(KeyKind of_kind, u32 in_epoch, const SessionId& of_session = {},
            NodeId of_node = nobody)
        : kind(of_kind), session(of_session), node(of_node), epoch(in_epoch) {}
};

} // namespace pathval
