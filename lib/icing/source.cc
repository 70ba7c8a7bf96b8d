// ICING's source.
#include "lib/core/sender.hh"
#include "lib/icing/header.hh"
#include "lib/icing/icing.hh"

namespace pathval::icing {
namespace {

class Source : public Role {
  public:
    bool load(const Setup& setup) {
        _hash = setup.hash();
        _epoch = setup.keys.epochs.in_use();
        for (const Path& path : setup.paths()) {
            if (!setup.serves(path))
                continue;
            if (!load_session(setup, path))
                return false;
        }
        return _sender.load(setup);
    }

    u32 overhead() const override { return _overhead; }

    // Step 1
    void process(Burst burst, Context& context) override {
        if (burst[0].input == control_input) {
            for (Datagram& packet : burst)
                packet.refuse_control();
            return;
        }
        Work& work = context.scratch<Work>();

        // Each packet that can be sent gets a header and a lane.
        work.packets.clear();
        work.h.clear();
        u32 longest_path = 0;
        for (Datagram& packet : burst) {
            const Session* const session = open_header(packet, context);
            if (!session)
                continue;
            const u32 lane = work.packets.add(packet);
            work.sessions[lane] = session;
            Header& header = header_of(packet);
            work.h.add(packet, HashedFields{header.session, header.timestamp(session->hops)});
            longest_path = larger(longest_path, session->hops);
        }

        // H is the packet's digest.
        work.h.compute(_hash);

        // The verifier of node i starts as A_i XOR PoP(0, i).
        for (u32 hop = 1; hop <= longest_path; ++hop) {
            compute_proofs(hop, work);
            write_verifiers(hop, work);
        }
    }

  private:
    struct Session {
        u32 hops;
        Array<u8> consented;
        Array<AesKey> pocs;      // PoC_1 to PoC_n
        Array<AesKey> pair_keys; // with nodes 1 to n
    };
    struct Work {
        Selection packets;
        const Session* sessions[max_burst];
        Digests h;
        // One call of the kernel makes both proofs: each lane's A_i, then each lane's PoP.
        const AesKey* keys[2 * max_burst];
        Block proofs[2 * max_burst];
    };

    bool load_session(const Setup& setup, const Path& path) {
        if (!_sessions.extend(1))
            return false;
        Session& session = _sessions.back();
        session.hops = path.hops();
        _overhead = larger(_overhead, Header::size_for(session.hops));
        if (!write_consented(path, session.consented))
            return false;
        if (!load_proofs_of_consent(setup, path, session.pocs))
            return false;
        return load_pair_keys(setup, path, session.pair_keys);
    }

    bool load_proofs_of_consent(const Setup& setup, const Path& path, Array<AesKey>& pocs) const {
        if (!pocs.extend(path.hops()))
            return false;
        const KeyName name("poc", _epoch, path.session);
        return setup.keys.expand(name, pocs.data(), path.hops(), setup.why);
    }

    bool load_pair_keys(const Setup& setup, const Path& path, Array<AesKey>& keys) const {
        if (!keys.extend(path.hops()))
            return false;
        for (u32 hop = 1; hop <= path.hops(); ++hop) {
            const KeyName name("pair", _epoch, {}, path.nodes[hop]);
            if (!setup.keys.expand(name, &keys[hop - 1], 1, setup.why))
                return false;
        }
        return true;
    }

    // Writes the header but for its verifiers. Returns the session, or null after a rejection.
    const Session* open_header(Datagram& packet, Context& context) {
        Sender::Target* const target = _sender.route(packet);
        if (!target)
            return nullptr;
        const u32 number = target->next_session(packet);
        const Session& session = _sessions[number];
        Be32 timestamp;
        if (!_sender.start(packet, number, Header::size_for(session.hops), context, timestamp))
            return nullptr;

        copy_bytes(packet.header() + sizeof(Prefix), session.consented.data(),
                   session.consented.size());
        header_of(packet).timestamp(session.hops) = timestamp;
        // The padding lies in the header's last 8 bytes. The last verifier is written later.
        zero_bytes(payload_of(packet).data() - 8, 8);
        return &session;
    }

    // The kernel takes all lanes, so one whose path has ended repeats its last hop, to no effect.
    static void compute_proofs(u32 hop, Work& work) {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane) {
            const Session& session = *work.sessions[lane];
            const u32 index = smaller(hop, session.hops) - 1;
            const Block& h = work.h[lane].head;
            // A_i = AES(PoC_i, H)
            work.keys[lane] = &session.pocs[index];
            work.proofs[lane] = h;
            // PoP(0, i)
            work.keys[lanes + lane] = &session.pair_keys[index];
            work.proofs[lanes + lane] = provenance_input(h, 0);
        }
        crypto().encrypt(work.keys, work.proofs, 2 * lanes);
    }

    void write_verifiers(u32 hop, Work& work) const {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane) {
            const u32 hops = work.sessions[lane]->hops;
            if (hop > hops)
                continue;
            const Block& a = work.proofs[lane];
            const Block& pop = work.proofs[lanes + lane];
            Verifier& verifier = header_of(work.packets[lane]).verifier(hop, hops);
            verifier = {u16(_epoch), a};
            verifier.add_proof(pop);
        }
    }

    Hash _hash = Hash::sha256;
    u32 _epoch = 0;
    u32 _overhead = 0;
    Sender _sender;
    Array<Session> _sessions; // by Sender's numbers
};

} // namespace

const RoleType source_role = role_type<Source>(Duty::source);

} // namespace pathval::icing
