// Key files as text: docs/key-files.md.
#pragma once
#include "lib/keys/node_keys.hh"

namespace pathval {

constexpr u32 newest_key_file_version = 2;
constexpr usize key_file_limit = 256 << 20;

/// Messages give a line number, and never a word of the file that could be a secret.
[[nodiscard]] bool parse_key_file(Chars text, NodeKeys& keys, Text& why);
[[nodiscard]] bool read_key_file(const char* path, NodeKeys& keys, Text& why);
[[nodiscard]] bool format_key_file(const NodeKeys& keys, Text& text);

} // namespace pathval
