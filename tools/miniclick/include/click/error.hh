#pragma once
#include <click/glue.hh>
#include <click/string.hh>
#include <cstdarg>

/// Reports on standard error. Formats are those of printf, plus %< and %> for quotation marks.
class ErrorHandler {
  public:
    /// A heading is printed before the first report, and all reports are indented under it.
    explicit ErrorHandler(String heading = String()) : _heading(std::move(heading)) {}
    static String vxformat(const char* format, va_list values);

    /// Returns -EINVAL, for the caller to return in turn.
    int error(const char* format, ...);
    int nerrors() const { return _nerrors; }

  private:
    String _heading;
    int _nerrors = 0;
};
