#include "sim/engine/schedule/view.hpp"

#include <algorithm>

#include "sim/engine/schedule/engine.hpp"

namespace retick {

std::int64_t View::number() const {
    return engine_->tick;
}

const World& View::world() const {
    return engine_->world;
}

bool View::is_on(std::string_view system) const {
    return std::ranges::any_of(engine_->systems, [&](const SystemEntry& entry) { return entry.info.name == system; });
}

const State& View::state() const {
    return engine_->state;
}

Random View::lasting_random(std::string_view purpose) const {
    return {engine_->config.seed, purpose};
}

std::span<const std::byte> View::asset(const Value& name) const {
    const auto found = engine_->config.assets.find(name.text());
    RETICK_ASSERT(found != engine_->config.assets.end(), name.text() + " was never checked as a file");
    return *found->second;
}

const Field& View::field(const FieldName& name, FieldKind kind, std::size_t record_bytes) const {
    const Field* found = engine_->state.find(name);
    if (found == nullptr) return Field::absent();
    RETICK_ASSERT(found->layout().kind() == kind && found->record_bytes() == record_bytes,
                  found->info().name + " was declared with another type");
    return *found;
}

std::shared_ptr<void>& View::derived_slot(const std::type_info& type) const {
    RETICK_ASSERT(!ParallelPass::active(), "an index is fetched inside a parallel pass; fetch it before the pass");
    return engine_->derived[type];
}

const void* View::shared_object(const std::type_info& type) const {
    const auto found = engine_->shared.find(type);
    return found != engine_->shared.end() ? found->second.get() : nullptr;
}

}  // namespace retick
