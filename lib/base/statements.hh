// Reading a text file that has one statement to a line, however its line ends were saved.
#pragma once
#include "lib/base/text.hh"

namespace pathval {

/// Whether the text has UTF-16's byte-order mark. Statements cannot read such a text.
inline bool is_utf16(Chars text) {
    return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
}

/// Yields the lines that say something, without their comments.
class Statements {
  public:
    explicit Statements(Chars text)
        : _rest(text.starts_with("\xef\xbb\xbf") ? text.after(3) : text) {}

    bool next(Chars& statement) {
        while (!_rest.empty()) {
            u32 length = 0;
            while (length < _rest.size() && _rest[length] != '\n' && _rest[length] != '\r')
                ++length;
            statement = Chars(_rest.data(), length).take_until('#');
            _rest = _rest.after(length);
            _rest = _rest.after(_rest.starts_with("\r\n") ? 2 : !_rest.empty());
            ++line;
            if (!Chars(statement).take_word().empty())
                return true;
        }
        return false;
    }

    u32 line = 0;

  private:
    Chars _rest;
};

} // namespace pathval
