#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/io/encoding.hpp"
#include "harness/scenario/load.hpp"
#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

Scenario resolved(const Value& document) {
    Scenario scenario = parse_scenario(document, "fuzz", system_names(built_in_systems()));
    resolve(scenario, built_in_systems());
    return scenario;
}

}  // namespace
}  // namespace retick

/// Any bytes are refused, or are a scenario whose resolved document resolves to itself, which replays rely on.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    Value document;
    try {
        document = to_document(resolved(parse_toml(decode_text(std::as_bytes(std::span(data, size)), {}))));
    } catch (const InputError&) {
        return 0;
    }
    RETICK_ASSERT(to_document(resolved(document)) == document, "resolving twice changed " + document.to_string());
    return 0;
}
