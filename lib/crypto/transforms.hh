// What the kernel's back end takes from Linux's crypto API. Nothing here allocates or sleeps.
#pragma once
#include "lib/crypto/crypto.hh"

namespace pathval {

/// This processor's AES transform, set to one key. Only one may be in scope at a time.
class Cipher {
  public:
    explicit Cipher(const Block& key);
    ~Cipher() { Processor::release(); }
    Cipher(const Cipher&) = delete;

    Block encrypt(Block block) const;
    Block decrypt(Block block) const;

    struct Transform;

  private:
    Transform* _transform;
};

void linux_sha256(const HashJob* jobs, Digest* digests, u32 n);

/// All ones for a bit of 1, and zero for 0. Code uses it so as not to branch on a secret.
inline u64 mask_of(u64 bit) {
    return -bit;
}

} // namespace pathval
