// libFuzzer's entry points. With PATHVAL_FUZZ_SEEDS, the target's seeds are first written to that folder.
#include "test/fuzz/target.hh"

#include <cstdio>
#include <fstream>

namespace {

fuzz::Target* target; // it lasts until the process ends

std::unique_ptr<fuzz::Target> make_target(const std::string& name) {
    if (name == "router" || name == "destination")
        return fuzz::make_receiver_target({name == "router" ? "r1" : "d"}, false);
    if (name == "signed")
        return fuzz::make_receiver_target({"r1", "d"}, true);
    if (name == "source")
        return fuzz::make_source_target();
    if (name == "drkey")
        return fuzz::make_drkey_target();
    if (name == "keys")
        return fuzz::make_key_file_target();
    if (name == "language")
        return fuzz::make_language_target();
    throw std::invalid_argument(
        "set PATHVAL_FUZZ to router, destination, signed, source, drkey, keys or language");
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) try {
    const char* const name = std::getenv("PATHVAL_FUZZ");
    const char* const folder = std::getenv("PATHVAL_FUZZ_SEEDS");
    target = make_target(name ? name : "").release();
    int number = 0;
    for (const fuzz::Bytes& seed : target->seeds()) {
        fuzz::require(target->run(seed), "seed " + std::to_string(number) + " gets through");
        const std::string file =
            std::string(folder ? folder : "") + "/seed-" + std::to_string(number++);
        fuzz::require(!folder || std::ofstream(file)
                                     .write(reinterpret_cast<const char*>(seed.data()),
                                            std::streamsize(seed.size()))
                                     .good(),
                      file + " can be written");
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "fuzz: failed: %s\n", error.what());
    std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) try {
    if (size > 0)
        target->run({data, data + size});
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "fuzz: failed: %s\n", error.what());
    std::abort();
}
