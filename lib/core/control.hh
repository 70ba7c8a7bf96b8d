// Control messages from a destination back to a source: docs/wire-format.md.
#pragma once
#include "lib/core/epoch_keys.hh"
#include "lib/core/gate.hh"
#include "lib/core/replay.hh"

namespace pathval {

struct ControlHeader {
    Prefix prefix;
    SessionId session;
    Be32 timestamp;
    u8 nonce[Sealed::nonce_size];
};

/// The key for a session's control messages and nothing else.
Block control_key(const AesKey& shared, const SessionId& session);

/// A session's control_key() in each epoch in force.
class ControlKeys {
  public:
    void derive(u32 slot, const AesKey& shared, const SessionId& session) {
        _keys[slot] = control_key(shared, session);
    }
    /// For all epochs, where the two ends share one key in each.
    void derive(const EpochKeys& shared, const SessionId& session) {
        for (u32 slot = 0; slot < Epochs::slots; ++slot)
            derive(slot, shared.in(slot)[0], session);
    }
    const Block& in(u32 slot) const { return _keys[slot]; }

  private:
    Block _keys[Epochs::slots];
};

/// Sends `body` on the reply output, to where `about` came from and under its epoch and version.
void send_control(const Datagram& about, const SessionId& session, u32 sequence, u32 timestamp,
                  const Block& key, Span<const u8> body, Context& context);

/// A source's side. The caller finds the session and its key between the two steps.
class ControlReceiver {
  public:
    [[nodiscard]] bool load(const Setup& setup);

    /// The header of a fresh control message of our scheme, or null after rejecting the packet.
    const ControlHeader* admit(Datagram& packet, u64 now) const;
    u32 slot(const Datagram& packet) const { return _gate.slot(packet); }

    /// Decrypts a body of exactly body.size() bytes, and rejects a forgery, or a replay in `window`.
    bool open(Datagram& packet, const SessionId& window, const Block& key, Span<u8> body, u64 now);

  private:
    Gate _gate;
    ReplayTable* _replays = nullptr;
};

} // namespace pathval
