// EPIC's source.
#include "lib/core/control.hh"
#include "lib/core/mac_chain.hh"
#include "lib/core/sender.hh"
#include "lib/epic/epic.hh"
#include "lib/epic/macs.hh"

namespace pathval::epic {
namespace {

// A hop field as it should reach the destination. Every node but that one has replaced its mark.
void set_arriving_field(HopField& field, const Block& sigma, const Block& c, u32 hop, u32 hops) {
    field.set_segment(sigma);
    if (hop < hops)
        field.set_router_mark(c);
    else
        field.set_source_mark(c);
}

class Source : public Role {
  public:
    bool load(const Setup& setup) {
        _hash = setup.hash();
        _self = setup.keys.self;
        for (const Path& path : setup.paths()) {
            if (!setup.serves(path))
                continue;
            if (!load_session(setup, path))
                return false;
        }
        if (!_sender.load(setup))
            return false;
        return _control.load(setup);
    }

    u32 overhead() const override { return _overhead; }

    void process(Burst burst, Context& context) override {
        if (burst[0].input == control_input) {
            for (Datagram& packet : burst)
                check_confirmation(packet, context);
            return;
        }
        protect(burst, context);
    }

  private:
    struct Session {
        SessionId id;
        u32 hops;
        EpochBlocks sigmas; // sigma_1 to sigma_n
        EpochKeys keys;     // K_1 to K_n
        EpochKeys k_sd;
        ControlKeys control_keys;
    };
    struct Work {
        Selection packets;
        const Block* sigmas[max_burst]; // of each lane's session
        MacChain<MarkInput> c;
        EndToEnd v_sd;
    };
    struct ConfirmationWork {
        u8 body[sizeof(Confirmation)];
        HopField expected[max_hops];
    };

    bool load_session(const Setup& setup, const Path& path) {
        Session* const session = _sessions.insert(path.session);
        if (!session)
            return false;
        session->id = path.session;
        session->hops = path.hops();
        if (!session->sigmas.load(setup, "sigma", path.session, path.hops()))
            return false;
        if (!session->keys.load(setup, "hops", path.session, path.hops()))
            return false;
        if (!session->k_sd.load(setup, "host", path.session, 1))
            return false;
        session->control_keys.derive(session->k_sd, path.session);
        _overhead = larger(_overhead, Header::size_for(path.hops()));
        return true;
    }

    // Step 1
    void protect(Burst burst, Context& context) {
        Work& work = context.scratch<Work>();

        // Each packet that can be sent gets a header and a lane.
        work.packets.clear();
        work.v_sd.clear();
        for (Datagram& packet : burst) {
            const Session* const session = open_header(packet, context);
            if (!session)
                continue;
            const u32 lane = work.packets.add(packet);
            work.sigmas[lane] = session->sigmas.in(Epochs::current_slot).data();
            work.c.keys[lane] = session->keys.in(Epochs::current_slot);
            work.c.inputs[lane].take_from(packet);
            work.v_sd.add(packet, session->k_sd.in(Epochs::current_slot)[0]);
        }
        const u32 lanes = work.packets.size();

        // For each node i, compute C_i, and write S_i and V_i.
        const u32 longest_path = work.c.longest(lanes);
        for (u32 hop = 1; hop <= longest_path; ++hop) {
            compute_c(hop, work);
            write_hop_fields(hop, work);
        }

        // V_SD covers the payload, and the hop fields as they should arrive.
        work.v_sd.compute(_hash);
        for (u32 lane = 0; lane < lanes; ++lane)
            header_of(work.packets[lane]).v_sd = work.v_sd[lane];
    }

    // Writes the header but for its MACs. Returns the packet's session, or null after rejecting it.
    const Session* open_header(Datagram& packet, Context& context) {
        Sender::Target* const target = _sender.route(packet);
        if (!target)
            return nullptr;
        const u32 number = target->next_session(packet);
        const Session& session = _sessions.value_at(number);
        Be32 timestamp;
        if (!_sender.start(packet, number, Header::size_for(session.hops), context, timestamp))
            return nullptr;

        header_of(packet).origin = {session.id, timestamp, _self};
        // The padding lies in the header's last 8 bytes. A field that does too is written later.
        zero_bytes(payload_of(packet).data() - 8, 8);
        return &session;
    }

    // The kernel takes all lanes, so one whose path has ended repeats its last hop, to no effect.
    static void compute_c(u32 hop, Work& work) {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane) {
            const u32 hops = work.c.keys[lane].size();
            MarkInput& input = work.c.inputs[lane];
            input.sigma = work.sigmas[lane][smaller(hop, hops) - 1];
            input.prefix.set_hop(hop);
        }
        work.c.mac(hop, Messages::of(work.c.inputs), lanes);
    }

    // Writes one hop's field into each packet, and into the copy that V_SD covers.
    static void write_hop_fields(u32 hop, Work& work) {
        const u32 lanes = work.packets.size();
        for (u32 lane = 0; lane < lanes; ++lane) {
            const u32 hops = work.c.keys[lane].size();
            if (hop > hops)
                continue;
            const Block& sigma = work.c.inputs[lane].sigma;
            const Block& c = work.c.tags[lane];
            HopField& leaving = header_of(work.packets[lane]).field(hop);
            leaving.set_segment(sigma);
            leaving.set_source_mark(c);
            set_arriving_field(work.v_sd.field(lane, hop), sigma, c, hop, hops);
        }
    }

    // A confirmation has the hop fields as they arrived. The destination has no key of any router,
    // so it cannot make them up.
    void check_confirmation(Datagram& packet, Context& context) {
        ConfirmationWork& work = context.scratch<ConfirmationWork>();
        const ControlHeader* const header = _control.admit(packet, context.now);
        if (!header)
            return;
        if (!packet.require(header->prefix.version() > 1, Verdict::wrong_scheme))
            return;
        const Session* const session = _sessions.find(header->session);
        if (!packet.require(session, Verdict::unknown_session))
            return;
        const u32 slot = _control.slot(packet);
        const Span<u8> body(work.body, Confirmation::size_for(session->hops));
        if (!_control.open(packet, session->id, session->control_keys.in(slot), body, context.now))
            return;

        const Confirmation& confirmation = overlay<Confirmation>(work.body);
        compute_arriving_fields(*session, slot, *header, confirmation, work.expected);
        const bool as_expected =
            same_secret(work.expected, confirmation.fields, session->hops * sizeof(HopField));
        if (!packet.require(as_expected, Verdict::bad_proof))
            return;
        packet.verdict = Verdict::absorbed;
    }

    // The source keeps nothing of a packet, so it rebuilds each C_i's input from the confirmation.
    static void compute_arriving_fields(const Session& session, u32 slot,
                                        const ControlHeader& header,
                                        const Confirmation& confirmation, HopField* fields) {
        const Prefix& reply = header.prefix;
        const u32 size = Header::size_for(session.hops);
        for (u32 hop = 1; hop <= session.hops; ++hop) {
            const Block& sigma = session.sigmas.in(slot)[hop - 1];
            const Prefix prefix =
                Prefix::make(confirmation.next_header, size, reply.scheme(), reply.version(),
                             reply.epoch_tag(), hop, reply.sequence);
            const MarkInput input{sigma, prefix, header.timestamp, confirmation.payload_length};
            const Block c = cmac(session.keys.in(slot)[hop - 1], &input, sizeof input);
            set_arriving_field(fields[hop - 1], sigma, c, hop, session.hops);
        }
    }

    Hash _hash = Hash::sha256;
    NodeId _self = nobody;
    u32 _overhead = 0;
    Sender _sender;
    Map<SessionId, Session> _sessions; // in the order of Sender's numbers
    ControlReceiver _control;
};

} // namespace

const RoleType source_role =
    role_type<Source>(Duty::source).with_keywords(keyword::of_control_receiver);

} // namespace pathval::epic
