#include <cstddef>
#include <cstdint>

#include "harness/desync/hunt.hpp"
#include "harness/run/world_subject.hpp"
#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

constexpr std::uint64_t memory_max = std::uint64_t{64} << 20;

/// A peer that says its piece whatever it is asked.
class Recital final : public Channel {
public:
    explicit Recital(ByteSpan stream) { inbox_.add(stream); }

    void send(ByteSpan /*request*/) override {}
    Bytes receive(double /*work_s*/) override {
        std::optional<Bytes> message = inbox_.take();
        if (!message) throw PeerLost(PeerLost::Cause::died, "it has no more to say");
        return std::move(*message);
    }

private:
    Inbox inbox_{Role::peer};
};

/// The seeds were recorded from a hunt on this scenario.
Scenario small_scenario() {
    const Value document = parse_toml("ticks = 3\nsystems = []\nworld = {size = [8, 8, 8]}", {});
    Scenario scenario = parse_scenario(document, "small", system_names(built_in_systems()));
    resolve(scenario, built_in_systems());
    return scenario;
}

void read_as_peer(ByteSpan stream) {
    Inbox inbox(Role::driver);
    inbox.add(stream);
    while (const std::optional<Bytes> message = inbox.take()) {
        const Bytes once = encode_request(decode_request(*message, Allowance(memory_max)));
        RETICK_ASSERT(decode_request(once).index() == decode_request(*message).index(), "a request changed its kind");
    }
}

void read_as_driver(ByteSpan stream) {
    static const Scenario scenario = small_scenario();
    static const WorldFactory factory(built_in_systems());
    Reference ours(factory.open(scenario, {.threads = 1}));
    while (!ours.finished()) ours.extend();  // or the clock would decide what is asked
    Hunt hunt(ours, std::make_unique<Recital>(stream), Brief::resolved(scenario));
    if (const std::optional<Moment> moment = hunt.run_until(scenario.ticks)) hunt.explain(ours.states_at(*moment));
}

}  // namespace
}  // namespace retick

/// Whatever either side reads, it understands it or reports an error.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    const bool is_from_peer =
        std::string_view(reinterpret_cast<const char*>(data), size).starts_with(greeting(Role::peer));
    try {
        (is_from_peer ? read_as_driver : read_as_peer)(std::as_bytes(std::span(data, size)));
    } catch (...) {
        current_problem();  // which lets a bug's exception fly on
    }
    return 0;
}
