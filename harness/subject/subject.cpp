#include "harness/subject/subject.hpp"

#include <fmt/core.h>

#include <string_view>

namespace retick {
namespace {

[[noreturn]] void refuse_to(std::string_view action, const Subject& subject, Ability ability) {
    throw InputError(fmt::format("it cannot {}: {}", action, subject.cannot(ability).value()),
                     subject.scenario().origin);
}

}  // namespace

std::uint64_t Subject::rehearse(std::span<const Value> /*commands*/) {
    refuse_to("rehearse a command", *this, Ability::rehearse);
}

void Subject::restore(const SavedState& /*saved*/) {
    refuse_to("go back to an earlier state", *this, Ability::restore);
}

void Subject::load(const Keyframe& /*keyframe*/) {
    refuse_to("load a keyframe", *this, Ability::load);
}

Image Subject::draw(const Frame& /*frame*/) {
    refuse_to("draw a frame", *this, Ability::draw);
}

Image Subject::draw_marked(const SavedState& /*saved*/, std::span<const FieldDifference> /*differences*/) {
    refuse_to("draw a frame", *this, Ability::draw);
}

ReplayHeader Subject::replay_header(std::int64_t first_tick, bool built) const {
    Scenario recorded = scenario();
    recorded.inputs.clear();
    if (!built) recorded.begin_at(first_tick);
    return {.scenario = to_document(recorded),
            .build = Value::table(),
            .rules = {turns().begin(), turns().end()},
            .fields = {fields().begin(), fields().end()},
            .first_tick = first_tick,
            .built = built};
}

}  // namespace retick
