// The text of configuration strings: comments, quotes, arguments and words.
#pragma once
#include <click/string.hh>
#include <click/vector.hh>

/// Replaces comments with spaces, and trims both ends.
String cp_uncomment(const String& text);
/// Removes comments and one layer of quotes, and decodes escapes and \<hex>.
String cp_unquote(const String& text);
/// Appends the comma-separated arguments, uncommented. An empty last one does not count.
void cp_argvec(const String& text, Vector<String>& arguments);
/// Appends the space-separated words, with their quotes.
void cp_spacevec(const String& text, Vector<String>& words);
/// Removes the first word, and the space after it, from `text` and returns it.
String cp_shift_spacevec(String& text);
