#pragma once

#include <optional>
#include <vector>

#include "sim/systems/hex/fields.hpp"
#include "sim/systems/hex/rules.hpp"

namespace retick::hex {

/// The objects that a command or a probe means by its keys `type`, `layer`, `at` and `radius`.
class Selection {
public:
    Selection(const Rules& rules, const Value& arguments);

    /// All four keys, each optional but for `at` if so asked.
    static std::vector<Parameter> parameters(const Rules& rules, bool needs_place);

    /// Within the radius, or without one in the same cell.
    bool covers(const Position& at) const;

    /// Calls `visit(RowId, const Object&)` for each, in order of id.
    template <class Visit>
    void for_each(const View& view, Visit&& visit) const {
        view.read(objects).for_each([&](RowId id, const Object& object) {
            const bool wanted =
                type_.value_or(object.type) == object.type && layer_.value_or(object.layer) == object.layer;
            if (wanted && covers(object.at)) visit(id, repaired(object, size_));
        });
    }

private:
    Int2 size_;
    std::optional<int> type_;
    std::optional<int> layer_;
    std::optional<Position> centre_;
    std::optional<int> radius_;
};

}  // namespace retick::hex
