// The build runs this before it keeps the library, so that schemes which clash do not build.
#include "lib/core/scheme.hh"

#include <cstdio>

int main() {
    pathval::Text why;
    if (pathval::check_schemes(pathval::schemes(), why))
        return 0;
    std::fprintf(stderr, "lib/schemes.cc: error: %.*s\n", int(why.size()), why.chars().data());
    return 1;
}
