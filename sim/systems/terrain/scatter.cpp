#include "sim/systems/terrain/scatter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "sim/engine/data/parameter.hpp"
#include "sim/systems/terrain/props.hpp"

namespace retick::terrain {
namespace {

constexpr int count_max = 2000;
constexpr int attempts = 64;

class Sites {
public:
    Sites(const Plan& plan, const Ground& ground, const Crag& crag) : plan_(&plan), ground_(&ground), crag_(&crag) {}

    /// Finds and takes the foot of a prop.
    std::optional<Int3> claim(int radius, Random random) {
        const Box& box = plan_->box;
        for (int attempt = 0; attempt < attempts; ++attempt) {
            const Int3 column{random.at(attempt, 0).between(box.low.x, box.high.x),
                              random.at(attempt, 1).between(box.low.y, box.high.y), 0};
            const Box room{column - Int3{radius, radius, 0}, column + Int3{radius, radius, 0}};
            const std::optional<int> level = level_of(column, radius);
            if (!level || std::ranges::any_of(taken_, [&](const Box& other) { return !other.clipped(room).empty(); })) {
                continue;
            }
            taken_.push_back(room);
            return Int3{column.x, column.y, *level};
        }
        return std::nullopt;
    }

private:
    bool is_free(int x, int y) const {
        const auto lies_in = [&](const std::optional<Box>& box) {
            return box && ellipse_radius(*box, x, y) < Fixed::whole(1);
        };
        return plan_->box.contains(Int3{x, y, plan_->box.low.z}) && crag_->at(x, y).empty() && !lies_in(plan_->pond) &&
               !lies_in(plan_->clearing);
    }

    /// The height at which a prop sits firmly, if the ground around a column is free and level enough.
    std::optional<int> level_of(Int3 column, int radius) const {
        const int middle = ground_->at(column.x, column.y).top;
        int least = middle;
        bool fits = true;
        Box{{-1, -1, 0}, {1, 1, 0}}.for_each([&](Int3 side) {
            const Int3 at = column + side * (radius * 3 / 4);
            const int top = ground_->at(at.x, at.y).top;
            least = std::min(least, top);
            fits = fits && is_free(at.x, at.y) && std::abs(top - middle) <= 1 + radius / 6;
        });
        return fits ? std::optional((least + middle) / 2) : std::nullopt;
    }

    const Plan* plan_;
    const Ground* ground_;
    const Crag* crag_;
    std::vector<Box> taken_;
};

/// The counts under the names that the props have in the data.
Value by_prop(const Value& counts, const Scenery& scenery) {
    Value spelt = Value::table().from(counts.origin());
    for (const std::string& key : counts.keys()) {
        const std::string& name = choose(Value(key).from(counts[key].origin()), scenery.props.names, "prop");
        if (spelt.has(name)) counts[key].refuse(fmt::format("terrain: props: {} is named twice; keep one", name));
        spelt.set(name, counts[key]);
    }
    return spelt;
}

}  // namespace

void check_prop_counts(const Value& counts, const Scenery& scenery) {
    if (counts.is_none()) return;
    if (counts.type() != Value::Type::table)
        counts.refuse("terrain: props: give a table such as {boulder = 5, log = 2}");
    std::vector<Parameter> parameters;
    for (const std::string& name : scenery.props.names) {
        parameters.push_back(Parameter::integer(name, 0, count_max, "", "how many to strew").optional());
    }
    check_table(by_prop(counts, scenery), parameters, "terrain: props");
}

std::vector<Patch> scatter_props(Tick& tick, const Value& counts, const Scenery& scenery, const Plan& plan,
                                 const Ground& ground, const Crag& crag) {
    Sites sites(plan, ground, crag);
    std::vector<Patch> patches;
    const Value wanted = by_prop(counts, scenery);
    for (const std::string& name : wanted.keys()) {
        int left_out = 0;
        for (int index = 0; index < wanted[name].int32(); ++index) {
            const Random random = plan.random.with(static_cast<std::int64_t>(name_key(name))).with(index);
            const PropCopy copy(scenery.props[name], random);
            if (const std::optional<Int3> foot = sites.claim(copy.radius(), random.with(-1))) {
                copy.append_to(patches, *foot, plan.box);
            } else {
                ++left_out;
            }
        }
        if (left_out > 0) {
            tick.warn(
                fmt::format("terrain: props: {} of {} found no level, free ground; ask for fewer", left_out, name));
        }
    }
    return patches;
}

}  // namespace retick::terrain
