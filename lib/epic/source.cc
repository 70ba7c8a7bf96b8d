// EPIC's source.
#include "lib/core/epoch_keys.hh"
#include "lib/core/mac_chain.hh"
#include "lib/core/sender.hh"
#include "lib/epic/header.hh"

namespace pathval::epic {
namespace {

class Source : public Role {
  public:
    bool load(const Setup& setup) {
        _hash = setup.tuning.hash, _self = setup.keys.self;
        for (const Path& path : setup.paths()) {
            if (!setup.serves(path))
                continue;
            const u32 hops = path.hops();
            const u8* const sigmas =
                setup.keys.require({"sigma", setup.keys.epochs.in_use(), path.session},
                                   hops * sizeof(Block), setup.why);
            if (!sigmas || !_sessions.extend(1))
                return false;
            Session& session = _sessions.back();
            session.id = path.session;
            if (!session.sigmas.append({reinterpret_cast<const Block*>(sigmas), hops}) ||
                !session.keys.load(setup, "hops", path.session, hops) ||
                !session.host_key.load(setup, "host", path.session, 1))
                return false;
            _overhead = larger(_overhead, Header::size_for(hops));
        }
        return _sender.load(setup);
    }

    u32 overhead() const override { return _overhead; }

    void process(Burst burst, Context& context) override {
        Work& work = context.scratch<Work>();
        work.packets.clear();
        work.end_to_end.clear();
        for (Datagram& packet : burst)
            packet.input == control_input ? packet.refuse_control()
                                          : open_header(packet, work, context);
        write_hop_fields(work);
        work.end_to_end.compute(_hash);
        for (u32 lane = 0; lane < work.packets.size(); ++lane)
            header_of(work.packets[lane]).v_sd = work.end_to_end[lane];
    }

  private:
    struct Session {
        SessionId id;
        Array<Block> sigmas;
        EpochKeys keys, host_key;
    };
    struct Work {
        Selection packets;
        const Session* sessions[max_burst];
        MacChain<MarkInput> marks;
        EndToEnd end_to_end;
    };

    void open_header(Datagram& packet, Work& work, Context& context) {
        Sender::Target* const target = _sender.route(packet);
        if (!target)
            return;
        const u32 number = target->next_session();
        const Session& session = _sessions[number];
        Be32 timestamp;
        if (!_sender.start(packet, number, Header::size_for(session.sigmas.size()), context,
                           timestamp))
            return;
        Header& header = header_of(packet);
        header.origin = {session.id, timestamp, _self};
        zero_bytes(payload_of(packet).data() - 8, 8); // the padding
        const u32 lane = work.packets.add(packet);
        work.sessions[lane] = &session;
        work.marks.keys[lane] = session.keys.in(Epochs::current_slot);
        work.marks.inputs[lane].set(header);
        work.end_to_end.add(packet, session.host_key.in(Epochs::current_slot)[0]);
    }

    // Each field as the packet leaves, and for V_SD as it will arrive.
    static void write_hop_fields(Work& work) {
        MacChain<MarkInput>& marks = work.marks;
        const u32 lanes = work.packets.size();
        for (u32 hop = 1, longest = marks.longest(lanes); hop <= longest; ++hop) {
            for (u32 lane = 0; lane < lanes; ++lane) {
                marks.inputs[lane].sigma =
                    work.sessions[lane]->sigmas[smaller(hop, marks.keys[lane].size()) - 1];
                marks.inputs[lane].prefix.set_hop(hop);
            }
            marks.mac(hop, Messages::of(marks.inputs), lanes);
            for (u32 lane = 0; lane < lanes; ++lane) {
                if (hop > marks.keys[lane].size())
                    continue;
                HopField &leaving = header_of(work.packets[lane]).field(hop),
                         &arriving = work.end_to_end.fields(lane)[hop - 1];
                copy_bytes(leaving.segment, &marks.inputs[lane].sigma, sizeof leaving.segment);
                copy_bytes(arriving.segment, &marks.inputs[lane].sigma, sizeof arriving.segment);
                leaving.set_mark(marks.tags[lane], false);
                arriving.set_mark(marks.tags[lane], hop < marks.keys[lane].size());
            }
        }
    }

    Hash _hash = Hash::sha256;
    NodeId _self = nobody;
    u32 _overhead = 0;
    Sender _sender;
    Array<Session> _sessions; // by Sender's numbers
};

} // namespace

Own<Role> make_source(const Setup& setup) {
    return make_role<Source>(setup);
}

} // namespace pathval::epic
