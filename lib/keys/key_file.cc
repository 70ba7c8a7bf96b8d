#include "lib/keys/key_file.hh"
#include "lib/base/statements.hh"

namespace pathval {
namespace {

constexpr u32 checksum_size = 8;

// Of the statements before "end". Leaves `statements` after that one, and its words in `end`.
bool checksum_of(Statements& statements, Digest& checksum, Chars& end) {
    Text canonical;
    for (Chars words; statements.next(words); canonical.put('\n')) {
        Chars word = words.take_word();
        if (word.is("end")) {
            end = words;
            break;
        }
        for (; !word.empty(); word = words.take_word()) {
            for (const char c : word)
                canonical.put(lower_case(c));
            canonical.put(' ');
        }
    }
    checksum = sha256(canonical.chars().data(), canonical.size());
    return canonical.complete();
}

bool read_version(Chars text, u32& version, Text& why) {
    if (is_utf16(text))
        return fail(why, "it is in UTF-16; save it as UTF-8 or ASCII");
    Chars words;
    if (!Statements(text).next(words))
        return fail(why, "it is empty; copy it again");
    if (!words.take_word().is("pathval-keys") || !words.take_word().to_number(version))
        return fail(why, "it does not start with 'pathval-keys'; pathval-keygen makes key files");
    if (version < 1 || version > newest_key_file_version)
        return fail(why, "it has format version ", version,
                    ", and this release reads versions 1 to ", newest_key_file_version,
                    "; upgrade pathval");
    return true;
}

bool check_whole(Chars text, Text& why) {
    Statements statements(text);
    Digest actual;
    Chars end;
    u8 stated[checksum_size];
    if (!checksum_of(statements, actual, end))
        return out_of_memory(why);
    if (!end.take_word().to_bytes(stated, sizeof stated))
        return fail(why, "it is cut short (no whole 'end' line); copy it again");
    if (!same_bytes(stated, &actual, sizeof stated))
        return fail(why, "it was damaged or edited (wrong checksum); copy it again");
    return !statements.next(end) ||
           fail(why, "line ", statements.line, " comes after 'end'; keep one node to a file");
}

bool parse_key(Chars words, NodeKeys& keys, Text& why) {
    const Chars epoch_word = words.take_word(), kind_word = words.take_word();
    const Chars session_word = words.take_word(), node_word = words.take_word();
    const Chars digits = words.take_word();
    u32 epoch = 0;
    NodeId node = nobody;
    SessionId session{};
    KeyKind kind;
    if (!epoch_word.to_number(epoch) || !kind.parse(kind_word) ||
        !(session_word == "-" || session_word.to_bytes(session.bytes, sizeof session)) ||
        !(node_word == "-" || node_word.to_number(node)) || digits.size() < 2 ||
        digits.size() > 2 * NodeKeys::longest_key)
        return fail(why, "expected 'key EPOCH KIND SESSION NODE BYTES'");
    const KeyName name(kind, epoch, session, node);
    if (keys.keys.find(name))
        return fail(why, "this key is given twice");
    u8* const bytes = keys.add(name, digits.size() / 2);
    if (!bytes)
        return out_of_memory(why);
    return digits.to_bytes(bytes, digits.size() / 2) || fail(why, "the key is not hexadecimal");
}

bool parse_wire(Chars words, WireVersions& wire, Text& why) {
    if (!words.take_word().to_number(wire.newest) || !words.take_word().to_number(wire.since))
        return fail(why, "expected 'wire VERSION EPOCH'");
    if (wire.newest != newest_wire_version)
        return fail(why, "this release has no keys for wire version ", wire.newest,
                    "; upgrade pathval");
    return true;
}

bool parse_statement(Chars words, NodeKeys& keys, Text& why) {
    const Chars verb = words.take_word();
    if (verb.is("key"))
        return parse_key(words, keys, why);
    if (verb.is("wire"))
        return parse_wire(words, keys.epochs.wire, why);
    if (verb.is("address"))
        return keys.topology.add_addresses(words, why);

    const Chars first = words.take_word();
    SessionId session;
    u32 number = 0;
    if (verb.is("path") && first.to_bytes(session.bytes, sizeof session))
        return keys.topology.add_path(words, session, false, why);
    if (verb.is("peer") && first.to_number(number))
        return keys.topology.add_node(number, words.take_word(), why);
    if (verb.is("agent"))
        return keys.topology.add_agent(first, why);
    if (verb.is("node"))
        return (keys.self = keys.topology.require_node(first, why)) != nobody;
    if (verb.is("scheme"))
        return (keys.scheme << first).complete() || out_of_memory(why);
    if (verb.is("drkey"))
        return keys.in_band = true;
    if (verb.is("bits") && first.to_number(keys.bits))
        return true;
    if (verb.is("epoch") && first.to_number(number)) {
        keys.epochs.move_to(number);
        return true;
    }
    return (verb.is("network") && first.to_bytes(keys.network.bytes, sizeof keys.network)) ||
           verb.is("pathval-keys") || verb.is("end") || fail(why, "not a statement of a key file");
}

// Keys for wire version 1 stay in format 1, which earlier releases read.
u32 format_version_of(const NodeKeys& keys) {
    return keys.epochs.wire.newest == 1 ? 1 : newest_key_file_version;
}

Hex hex_of(const Block& block) {
    return {block.bytes, sizeof block};
}

void format_key(const KeyName& name, const Array<u8>& bytes, Text& text) {
    text << "key " << u32(name.epoch) << " " << name.kind.text << " ";
    name.session == SessionId{} ? text << "- " : text << hex_of(name.session) << " ";
    name.node == nobody ? text << "- " : text << u32(name.node) << " ";
    text << Hex{bytes.data(), bytes.size()} << "\n";
}

} // namespace

bool parse_key_file(Chars text, NodeKeys& keys, Text& why) {
    if (text.size() > key_file_limit)
        return fail(why, "larger than the limit of ", key_file_limit >> 20, " MiB");
    u32 version = 0;
    if (!read_version(text, version, why) || !check_whole(text, why))
        return false;
    keys.epochs.wire = {oldest_wire_version}; // until a statement says otherwise
    Statements statements(text);
    Text problem;
    for (Chars words; statements.next(words);)
        if (!parse_statement(words, keys, problem))
            return fail(why, "line ", statements.line, ": ", problem);
    if (version != format_version_of(keys))
        return fail(why, "a 'wire' statement belongs in format version 2, and only there");
    return true;
}

bool read_key_file(const char* path, NodeKeys& keys, Text& why) {
    Text text, problem;
    return (read_file(path, key_file_limit, text, problem) &&
            parse_key_file(text.chars(), keys, problem)) ||
           fail(why, "key file ", path, ": ", problem);
}

bool format_key_file(const NodeKeys& keys, Text& text) {
    const Topology& topology = keys.topology;
    text << "pathval-keys " << format_version_of(keys) << "\nnetwork " << hex_of(keys.network)
         << "\nscheme " << keys.scheme << "\nepoch " << keys.epochs.in_use() << "\n";
    if (format_version_of(keys) > 1)
        text << "wire " << keys.epochs.wire.newest << " " << keys.epochs.wire.since << "\n";
    if (keys.bits)
        text << "bits " << keys.bits << "\n";
    if (keys.in_band)
        text << "drkey\n";
    for (const auto& node : topology.nodes())
        text << "peer " << node.key << " " << node.value.text << "\n";
    if (keys.self != nobody)
        text << "node " << keys.name() << "\n";
    for (const NodeAddress& address : topology.addresses())
        text << "address " << topology.name_of(address.node) << " " << address.prefix << "\n";
    for (const Path& path : topology.paths())
        text << "path " << hex_of(path.session) << " " << topology.names_of(path.nodes.span())
             << "\n";
    for (const NodeId agent : topology.agents())
        text << "agent " << topology.name_of(agent) << "\n";
    for (const auto& key : keys.keys)
        format_key(key.key, key.value, text);

    Statements statements(text.chars());
    Digest checksum;
    Chars none;
    return checksum_of(statements, checksum, none) &&
           (text << "end " << Hex{checksum.head.bytes, checksum_size} << "\n").complete();
}

} // namespace pathval
