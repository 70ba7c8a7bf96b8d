// Ed25519 and RSA-2048 with OAEP, on OpenSSL. For user level only.
#pragma once
#include "lib/crypto/kernels.hh"

#include <openssl/types.h>
#include <optional>

namespace pathval {

struct VerifyingKey {
    u8 bytes[32];
};
struct Signature {
    u8 bytes[64];
};

class SigningKey {
  public:
    static constexpr u32 size = 32;

    explicit SigningKey(const u8* secret);
    VerifyingKey verifying_key() const;
    Signature sign(Span<const u8> message) const;

  private:
    Handle<EVP_PKEY> _key;
};

[[nodiscard]] bool verify(const VerifyingKey& key, Span<const u8> message,
                          const Signature& signature);

/// A public key, whose exponent is 65537, or a text that is encrypted under one.
struct RsaNumber {
    u8 bytes[256];
};
/// All that the holder of a public key lacks of the private one.
struct RsaFactor {
    u8 bytes[128];
};

/// False if `modulus` is no key of 2,048 bits.
[[nodiscard]] bool rsa_encrypt(const RsaNumber& modulus, const Block& secret, RsaNumber& text);

class RsaKey {
  public:
    /// It takes about a tenth of a second.
    static RsaKey generate();
    static std::optional<RsaKey> from_factor(const RsaNumber& modulus, const RsaFactor& factor);

    RsaNumber modulus() const;
    void write_factor(RsaFactor& factor) const;
    [[nodiscard]] bool decrypt(const RsaNumber& text, Block& secret) const;

  private:
    explicit RsaKey(Handle<EVP_PKEY> key) : _key(std::move(key)) {}

    Handle<EVP_PKEY> _key;
};

} // namespace pathval
