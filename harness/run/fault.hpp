#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/replay/records.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// One value that is changed on purpose just after a system's turn, to prove that the checks can fail.
class Fault {
public:
    Fault(std::int64_t tick, std::string system, std::string field, Place place);
    /// Reads `TICK:SYSTEM:FIELD:PLACE`. Throws InputError.
    static Fault parse(std::string_view text);

    std::int64_t tick() const { return tick_; }
    const std::string& field() const { return field_; }
    const Place& place() const { return place_; }
    std::string to_string() const;

    /// Why it could never fire in a run of these ticks, if that can be told beforehand.
    std::optional<std::string> obstacle(const Simulation& simulation, std::int64_t first_tick,
                                        std::int64_t last_tick) const;
    /// The same for any subject, by its turns and fields.
    std::optional<std::string> obstacle(std::span<const RulesVersion> turns, std::span<const FieldInfo> fields,
                                        std::int64_t first_tick, std::int64_t last_tick) const;
    /// Fires if this is its moment.
    void after_turn(Simulation& simulation, std::size_t system) const;

    /// Whether it or any copy of it has fired.
    bool fired() const { return *fired_; }
    /// For when it fired in another process.
    void mark_fired() const { *fired_ = true; }
    /// The error for a fault that proved nothing.
    InputError never_fires(std::string_view reason) const;

private:
    std::int64_t tick_;
    std::string system_;
    std::string field_;
    Place place_;
    std::shared_ptr<std::atomic<bool>> fired_ = std::make_shared<std::atomic<bool>>(false);
};

/// `1,2,3`, as options and messages write a place.
std::string to_string(const Place& place);

}  // namespace retick
