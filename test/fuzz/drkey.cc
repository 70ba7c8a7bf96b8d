// DRKey's roles, on any bytes.
#include "test/fuzz/target.hh"

#include <algorithm>
#include <list>

namespace fuzz {
namespace {

/// Each role gets every input. A router reveals its key only on a request that the source made.
class SetUps : public Target {
  public:
    SetUps() {
        for (const char* scheme : {"opt", "opt-extended", "opt-retroactive"})
            _networks.emplace_back(scheme);
    }

    std::vector<Bytes> seeds() override {
        std::vector<Bytes> all;
        u32 number = 0;
        for (const Nodes& nodes : _networks) {
            for (const Bytes& message : nodes.messages)
                all.push_back(pack(number, {message}));
            ++number;
        }
        return all;
    }

    bool run(const Bytes& input) override {
        Nodes& nodes = *std::next(_networks.begin(), long(input[0] % _networks.size()));
        const std::vector<Bytes> packets = unpack(input);
        for (const Outcome& outcome : Driver().run(*nodes.router, packets))
            if (outcome.from && outcome.bytes.size() > outcome.from->size())
                require(is_signed_for(outcome.bytes),
                        "a router reveals its key only on a signed request");
        Driver().run(*nodes.destination, packets);
        Driver().run(*nodes.source, packets, control_input);
        return true;
    }

  private:
    struct Nodes {
        Network network;
        Own<Role> source, router, destination;
        std::vector<Bytes> messages;

        // Runs a set-up up to its last message, so that every role has something to wait for.
        explicit Nodes(const char* scheme) : network(scheme, {"s r d"}, {}, true) {
            source = role(Duty::source, "s"), router = role(Duty::router, "r"),
            destination = role(Duty::destination, "d");
            Driver driver;
            std::vector<Outcome> made = driver.run(*source, {ip_packet(1)});
            if (Chars(scheme) == "opt-retroactive")
                made = ask(driver);
            for (u32 trips = Chars(scheme) == "opt-extended" ? 2 : 1; trips > 0; --trips) {
                const std::vector<Bytes> replies =
                    keep(driver.run(*destination, keep(driver.run(*router, keep(made)))));
                require(!replies.empty(), "the set-up gets an answer");
                if (trips > 1)
                    made = driver.run(*source, replies, control_input);
            }
        }

        std::vector<Outcome> ask(Driver& driver) {
            const std::vector<Bytes> sent =
                driver.pass(*network.role(Duty::source, "s"), {ip_packet(1)});
            const Own<Role> logger = network.role(Duty::destination, "d", "r");
            driver.pass(*logger, driver.pass(*network.role(Duty::router, "r", "s"), sent));
            Text why;
            check(logger->command("audit", *network.keyring, why), why);
            destination->remind(driver);
            return driver.run(*source, keep(driver.run(*destination, {})), control_input);
        }

        Own<Role> role(Duty duty, const std::string& node) {
            Options options;
            options.sets_up_keys = true, options.rate = ~0U, options.outputs = 4,
            options.capacity = 8;
            return network.role(duty, node, "", moved(options));
        }

        std::vector<Bytes> keep(const std::vector<Outcome>& outcomes) {
            std::vector<Bytes> sent;
            for (const Outcome& outcome : outcomes)
                if (outcome.verdict == Verdict::accepted && outcome.bytes[9] == control_protocol)
                    sent.push_back(messages.emplace_back(outcome.bytes));
            return sent;
        }
    };

    // Key pairs are new in every run, so a request from an earlier one is known by its time and path.
    static bool is_signed_for(const Bytes& packet) {
        const Be64 time = Driver::start;
        Bytes mark(bytes_of(time), bytes_of(time) + sizeof time);
        mark.insert(mark.end(), {0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3});
        return std::search(packet.begin(), packet.end(), mark.begin(), mark.end()) != packet.end();
    }

    std::list<Nodes> _networks;
};

} // namespace

std::unique_ptr<Target> make_drkey_target() {
    return std::make_unique<SetUps>();
}

} // namespace fuzz
