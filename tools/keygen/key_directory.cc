#include "tools/keygen/key_directory.hh"

#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace keygen {

[[noreturn]] static void cannot(const std::string& what, const std::filesystem::path& path,
                                int error = errno) {
    throw std::system_error(error, std::generic_category(), "cannot " + what + " " + path.string());
}

KeyDirectory::KeyDirectory(std::filesystem::path folder) : _folder(std::move(folder)) {
    umask(S_IRWXG | S_IRWXO);
    std::error_code error;
    std::filesystem::create_directories(_folder, error);
    if (error)
        cannot("make the folder", _folder, error.value());
}

KeyDirectory::~KeyDirectory() {
    for (const Staged& file : _staged)
        unlink(file.temporary.c_str());
}

void KeyDirectory::stage(const std::string& name, pathval::Chars content) {
    Staged staged{(_folder / ".keygen-XXXXXX").string(), _folder / name};
    const int file = mkstemp(staged.temporary.data()); // with mode 0600
    if (file < 0)
        cannot("write in", _folder);
    _staged.push_back(staged);
    ssize_t written = 0;
    while (!content.empty() && (written = write(file, content.data(), content.size())) > 0)
        content = content.after(written);
    const int error = content.empty() && fsync(file) == 0 ? 0 : errno;
    if (close(file) != 0 || error)
        cannot("write", staged.target, error ? error : errno);
}

void KeyDirectory::create() {
    for (auto file = _staged.begin(); file != _staged.end(); ++file) {
        if (link(file->temporary.c_str(), file->target.c_str()) == 0)
            continue;
        const int error = errno;
        for (auto made = _staged.begin(); made != file; ++made)
            unlink(made->target.c_str());
        if (error == EEXIST)
            throw std::runtime_error(file->target.string() +
                                     " exists, and keys are never overwritten; choose another "
                                     "--out, or use --rotate for the next epoch");
        cannot("create", file->target, error);
    }
    sync();
}

void KeyDirectory::replace() {
    for (const Staged& file : _staged)
        if (rename(file.temporary.c_str(), file.target.c_str()) != 0)
            cannot("replace", file.target);
    _staged.clear();
    sync();
}

void KeyDirectory::sync() const {
    const int folder = open(_folder.c_str(), O_RDONLY | O_DIRECTORY);
    if (folder < 0 || fsync(folder) != 0 || close(folder) != 0)
        cannot("save", _folder);
}

} // namespace keygen
