#include "lib/opt/drkey/credentials.hh"

namespace pathval::opt {
namespace drkey {
namespace {

Bytes certified(u32 epoch, NodeId node, const VerifyingKey& key) {
    return join(Label{"cert"}, Be32(epoch), Be32(node), key);
}

Label label_of(Whom whom) {
    return whom == for_source ? Label{"source"} : Label{"target"};
}

/// What is signed. It may hold a key.
struct Statement {
    Bytes bytes;

    Statement(Label label, const Run& run, Bytes& content)
        : bytes(sizeof label + sizeof run + content.size()) {
        const Bytes start = join(label, run);
        std::copy(content.begin(), content.end(),
                  std::copy(start.begin(), start.end(), bytes.begin()));
        wipe(content.data(), content.size());
    }
    ~Statement() { wipe(bytes.data(), bytes.size()); }
};

} // namespace

bool Credentials::load(const Setup& setup) {
    const NodeKeys& keys = setup.keys;
    _epochs = keys.epochs;
    for (u32 slot = 0; slot < Epochs::slots; ++slot) {
        const u32 epoch = _epochs.at(slot);
        const u8* const root = keys.require({"root", epoch}, sizeof(VerifyingKey), setup.why);
        const u8* const secret =
            root ? keys.require({"sign", epoch}, SigningKey::size, setup.why) : nullptr;
        const u8* const certificate =
            secret ? keys.require({"cert", epoch}, sizeof(Certificate), setup.why) : nullptr;
        if (!certificate)
            return false;
        _of_epoch.push_back({*reinterpret_cast<const VerifyingKey*>(root), SigningKey(secret),
                             *reinterpret_cast<const Certificate*>(certificate)});
    }
    return true;
}

Signed Credentials::sign(Label label, const Run& run, Bytes statement) const {
    return {of(run).certificate, of(run).key.sign(span_of(Statement(label, run, statement).bytes))};
}

bool Credentials::check(const Signed& proof, NodeId signer, Label label, const Run& run,
                        Bytes statement) const {
    const Statement whole(label, run, statement);
    const Certificate& certificate = proof.certificate;
    return verify(of(run).root, span_of(certified(run.epoch, signer, certificate.key)),
                  certificate.signature) &&
           verify(certificate.key, span_of(whole.bytes), proof.signature);
}

Party Credentials::party(Whom whom, const Run& run, const RsaKey& key, const Path& path) const {
    const RsaNumber modulus = key.modulus();
    return {modulus, sign(label_of(whom), run, join(modulus, encode(path)))};
}

bool Credentials::vouches(const Party& party, Whom whom, const Run& run, const Path& path) const {
    return check(party.proof, whom == for_source ? path.source() : path.destination(),
                 label_of(whom), run, join(party.key, encode(path)));
}

bool Credentials::record(const Run& run, u32 position, Whom whom, const Block& key,
                         const RsaNumber& to, Record& record) const {
    record = {u8(position), whom, {}, sign({"key"}, run, join(u8(position), whom, key))};
    return rsa_encrypt(to, key, record.key);
}

bool Credentials::open(const Record& record, const Run& run, const Path& path, const RsaKey& with,
                       Block& key) const {
    const bool decrypted =
        with.decrypt(record.key, key); // the signature is checked either way, so both take as long
    return check(record.proof, path.nodes[record.position], {"key"}, run,
                 join(record.position, record.whom, key)) &&
           decrypted;
}

} // namespace drkey

// The root's key outlasts every epoch. A certificate holds for one.
bool issue_credentials(const Issue& issue) {
    using namespace drkey;
    const NodeId self = issue.to.self;
    const Issue for_ever{issue.master, issue.to, 0, issue.why};
    Block root_secret[] = {for_ever.secret("root", {}, nobody, 0),
                           for_ever.secret("root", {}, nobody, 1)};
    const SigningKey root(root_secret->bytes);
    wipe(root_secret, sizeof root_secret);

    Block* const secret = issue.grant("sign", {}, nobody, 2);
    if (!secret)
        return false;
    for (u32 i = 0; i < 2; ++i)
        secret[i] = issue.secret("sign", {}, self, i);
    const VerifyingKey own = SigningKey(secret->bytes).verifying_key();
    const auto give = [&](KeyKind kind, const auto& value) {
        Block* const place = issue.grant(kind, {}, nobody, sizeof value / sizeof(Block));
        return place && (copy_bytes(place, &value, sizeof value), true);
    };
    return give("root", root.verifying_key()) &&
           give("cert", Certificate{own, root.sign(span_of(certified(issue.epoch, self, own)))});
}

} // namespace pathval::opt
