#include "lib/opt/source_steps.hh"

namespace pathval::opt {

bool SourceSteps::load(const Setup& setup) {
    _layout = Layout(setup);
    if (!_sender.load(setup))
        return false;
    return _sessions.load(setup);
}

void SourceSteps::open_headers(Burst burst, Opened& opened, Context& context) {
    opened.packets.clear();
    for (Datagram& packet : burst) {
        Sender::Target* const target = _sender.route(packet);
        if (!target)
            continue;
        const Session* const session = _sessions.newest(packet, target->next_session(packet));
        if (!session)
            continue;
        const u32 size = _layout.size_for(session->hops());
        Be32 timestamp;
        if (!_sender.start(packet, session->number, size, context, timestamp,
                           session->sending_slot))
            continue;

        Common& header = header_of<Common>(packet);
        header.session = session->id;
        header.timestamp = timestamp;
        header.zero = 0;
        const u32 lane = opened.packets.add(packet);
        opened.sessions[lane] = session;
    }
}

void SourceSteps::write_data_hashes(Work& work) const {
    const u32 lanes = work.packets.size();
    work.digests.clear();
    for (u32 lane = 0; lane < lanes; ++lane)
        _layout.add_digest(work.digests, work.packets[lane]);
    work.digests.compute(_layout.hash);

    for (u32 lane = 0; lane < lanes; ++lane) {
        const Session& session = *work.sessions[lane];
        Common& header = header_of<Common>(work.packets[lane]);
        header.data_hash = work.digests[lane].head;
        work.chain.inputs[lane].set_for_ov(header);
        work.chain.keys[lane] = session.keys.in(session.sending_slot);
    }
}

void SourceSteps::refuse_confirmations(Burst burst) {
    for (Datagram& packet : burst)
        packet.refuse_control();
}

bool ConfirmedSourceSteps::load(const Setup& setup) {
    if (!SourceSteps::load(setup))
        return false;
    return _control.load(setup);
}

const Session* ConfirmedSourceSteps::decrypt(Datagram& packet, u64 now,
                                             Confirmation& confirmation) {
    const ControlHeader* const header = _control.admit(packet, now);
    if (!header)
        return nullptr;
    const u32 slot = _control.slot(packet);
    const Session* const session = _sessions.find(packet, header->session, slot);
    if (!session)
        return nullptr;
    const Span<u8> body(reinterpret_cast<u8*>(&confirmation), sizeof confirmation);
    if (!_control.open(packet, session->path_id, session->control_keys.in(slot), body, now))
        return nullptr;
    return session;
}

} // namespace pathval::opt
