// Writing a set of secret files so that none is ever seen half written, or by another user.
#pragma once
#include "lib/base/text.hh"

#include <filesystem>
#include <string>
#include <vector>

namespace keygen {

/// Its methods throw std::runtime_error.
class KeyDirectory {
  public:
    explicit KeyDirectory(std::filesystem::path folder);
    KeyDirectory(const KeyDirectory&) = delete;
    ~KeyDirectory();

    /// Writes a file under a temporary name.
    void stage(const std::string& name, pathval::Chars content);
    /// Gives the staged files their names. If one is taken, it leaves everything as it was.
    void create();
    /// Gives the staged files their names in order, replacing what is there.
    void replace();

  private:
    struct Staged {
        std::string temporary;
        std::filesystem::path target;
    };
    void sync() const;

    std::filesystem::path _folder;
    std::vector<Staged> _staged;
};

} // namespace keygen
