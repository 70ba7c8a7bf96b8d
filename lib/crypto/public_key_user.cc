#include "lib/crypto/public_key.hh"
#include "lib/crypto/modular.hh"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

namespace pathval {
namespace {

constexpr u32 exponent = 65537;

/// For a result that bad input can make false: it leaves nothing in the thread's queue of errors.
bool forgetting_errors(bool succeeded) {
    if (!succeeded)
        ERR_clear_error();
    return succeeded;
}

Handle<EVP_PKEY> owned(EVP_PKEY* key) {
    return {key, EVP_PKEY_free};
}

using Parameter = std::pair<const char*, const Big&>;

Handle<EVP_PKEY> rsa_from(int selection, std::initializer_list<Parameter> numbers) {
    const Handle<OSSL_PARAM_BLD> builder(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    must(bool(builder));
    for (const auto& [name, number] : numbers)
        must(OSSL_PARAM_BLD_push_BN(builder.get(), name, number.get()));
    const Handle<OSSL_PARAM> parameters(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
    const Handle<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr),
                                       EVP_PKEY_CTX_free);
    EVP_PKEY* key = nullptr;
    must(parameters && context && EVP_PKEY_fromdata_init(context.get()) > 0 &&
         EVP_PKEY_fromdata(context.get(), &key, selection, parameters.get()) > 0);
    for (OSSL_PARAM* parameter = parameters.get(); parameter->key; ++parameter)
        wipe(parameter->data, parameter->data_size);
    return owned(key);
}

Handle<EVP_PKEY_CTX> oaep_context(EVP_PKEY* key, int (*initialize)(EVP_PKEY_CTX*)) {
    Handle<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr),
                                 EVP_PKEY_CTX_free);
    must(context && initialize(context.get()) > 0 &&
         EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_OAEP_PADDING) > 0 &&
         EVP_PKEY_CTX_set_rsa_oaep_md(context.get(), EVP_sha256()) > 0);
    return context;
}

Big number_of(const EVP_PKEY* key, const char* name) {
    BIGNUM* number = nullptr;
    must(EVP_PKEY_get_bn_param(key, name, &number));
    return Big(number);
}

bool is_modulus(const RsaNumber& number) {
    return number.bytes[0] >> 7 && number.bytes[sizeof number - 1] & 1;
}

} // namespace

SigningKey::SigningKey(const u8* secret)
    : _key(owned(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, secret, size))) {
    must(bool(_key));
}

VerifyingKey SigningKey::verifying_key() const {
    VerifyingKey key;
    size_t length = sizeof key;
    must(EVP_PKEY_get_raw_public_key(_key.get(), key.bytes, &length));
    return key;
}

Signature SigningKey::sign(Span<const u8> message) const {
    const Handle<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    Signature signature;
    size_t length = sizeof signature;
    must(context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, _key.get()) == 1 &&
         EVP_DigestSign(context.get(), signature.bytes, &length, message.data(), message.size()) ==
             1);
    return signature;
}

bool verify(const VerifyingKey& key, Span<const u8> message, const Signature& signature) {
    const Handle<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const Handle<EVP_PKEY> loaded =
        owned(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.bytes, sizeof key));
    return forgetting_errors(
        context && loaded &&
        EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, loaded.get()) == 1 &&
        EVP_DigestVerify(context.get(), signature.bytes, sizeof signature, message.data(),
                         message.size()) == 1);
}

bool rsa_encrypt(const RsaNumber& modulus, const Block& secret, RsaNumber& text) {
    if (!is_modulus(modulus))
        return false;
    const Handle<EVP_PKEY> key =
        rsa_from(EVP_PKEY_PUBLIC_KEY, {{OSSL_PKEY_PARAM_RSA_N, Big(modulus.bytes, sizeof modulus)},
                                       {OSSL_PKEY_PARAM_RSA_E, Big(exponent)}});
    size_t length = sizeof text;
    return forgetting_errors(EVP_PKEY_encrypt(oaep_context(key.get(), EVP_PKEY_encrypt_init).get(),
                                              text.bytes, &length, secret.bytes,
                                              sizeof secret) > 0);
}

RsaKey RsaKey::generate() {
    EVP_PKEY* const key = EVP_RSA_gen(8 * sizeof(RsaNumber));
    must(key);
    return RsaKey(owned(key));
}

// RFC 8017, section 3.2
std::optional<RsaKey> RsaKey::from_factor(const RsaNumber& modulus, const RsaFactor& factor) {
    const Handle<BN_CTX> scratch(BN_CTX_secure_new(), BN_CTX_free);
    const Big n(modulus.bytes, sizeof modulus), e(exponent), p(factor.bytes, sizeof factor);
    const Big q, rest, p1, q1, d, dp, dq, q_inverse;
    for (const Big* secret : {&p, &q, &p1, &q1, &d})
        BN_set_flags(secret->get(), BN_FLG_CONSTTIME);
    const auto invert = [&](const Big& result, const Big& value, const Big& by) {
        return BN_mod_inverse(result.get(), value.get(), by.get(), scratch.get()) != nullptr;
    };
    if (!forgetting_errors(scratch && is_modulus(modulus) && factor.bytes[0] >> 7 &&
                           BN_div(q.get(), rest.get(), n.get(), p.get(), scratch.get()) &&
                           BN_is_zero(rest.get()) && BN_sub(p1.get(), p.get(), BN_value_one()) &&
                           BN_sub(q1.get(), q.get(), BN_value_one()) && invert(dp, e, p1) &&
                           invert(dq, e, q1) && invert(q_inverse, q, p) && invert(d, e, p1 * q1)))
        return {};
    return RsaKey(rsa_from(EVP_PKEY_KEYPAIR, {{OSSL_PKEY_PARAM_RSA_N, n},
                                              {OSSL_PKEY_PARAM_RSA_E, e},
                                              {OSSL_PKEY_PARAM_RSA_D, d},
                                              {OSSL_PKEY_PARAM_RSA_FACTOR1, p},
                                              {OSSL_PKEY_PARAM_RSA_FACTOR2, q},
                                              {OSSL_PKEY_PARAM_RSA_EXPONENT1, dp},
                                              {OSSL_PKEY_PARAM_RSA_EXPONENT2, dq},
                                              {OSSL_PKEY_PARAM_RSA_COEFFICIENT1, q_inverse}}));
}

RsaNumber RsaKey::modulus() const {
    RsaNumber modulus;
    must(number_of(_key.get(), OSSL_PKEY_PARAM_RSA_N).write(modulus.bytes, sizeof modulus));
    return modulus;
}

void RsaKey::write_factor(RsaFactor& factor) const {
    must(number_of(_key.get(), OSSL_PKEY_PARAM_RSA_FACTOR1).write(factor.bytes, sizeof factor));
}

bool RsaKey::decrypt(const RsaNumber& text, Block& secret) const {
    RsaNumber plain; // OpenSSL wants room for the longest
    size_t length = sizeof plain;
    const bool opened = EVP_PKEY_decrypt(oaep_context(_key.get(), EVP_PKEY_decrypt_init).get(),
                                         plain.bytes, &length, text.bytes, sizeof text) > 0 &&
                        length == sizeof secret;
    if (opened)
        copy_bytes(&secret, &plain, sizeof secret);
    wipe(&plain, sizeof plain);
    return forgetting_errors(opened);
}

} // namespace pathval
