#include "sim/systems/bodies/rules.hpp"

#include <fmt/core.h>

namespace retick::bodies {
namespace {

/// In kg/m³: a relative density of 1.
constexpr std::int64_t unit_density = 1000;
/// In voxels a substep, whatever the settings. The range of every sum in the solver follows from it.
constexpr Real travel_max = Real::whole(48);

std::vector<Parameter> substance_parameters() {
    return {
        Parameter::number("density", "0.01", 25, "", "relative to water; it cannot be 0, as a body needs mass"),
        Parameter::number("strength", "0.01", 100000, "", "the stress that cracks it, in strength units"),
        Parameter::number("elasticity", 0, 1, "", "the share of its speed that it keeps in a bounce"),
        Parameter::number("friction", 0, 4, "", "the coefficient of friction"),
        Parameter::integer("fracture_depth", 0, depth_max, "", "how often a broken voxel may split in thirds"),
        Parameter::number("gravity_scale", -4, 4, "", "multiplies gravity").otherwise(1),
        Parameter::number("brittleness", 0, "0.9", "", "the share of a crack's stress that its neighbours get")
            .otherwise("0.05"),
        Parameter::number("ml_weight", 0, 16, "", "the weight of its samples in learning").otherwise(1),
        Parameter::number("power", 0, 1000000, "N·s", "the power of a 5 cm voxel's blast when it breaks").otherwise(0),
    };
}

}  // namespace

Rules::Rules(Setup& setup) : world(setup.world()) {
    read_settings(setup);
    const Value data = setup.check(setup.data("bodies"),
                                   {Parameter::any("default", "what a material that is not listed is like"),
                                    Parameter::any("materials", "what each material is like"),
                                    Parameter::any("reactions", "what happens where two materials meet")},
                                   "[bodies] data");
    read_substances(setup, data);
    read_reactions(setup, data["reactions"]);
}

void Rules::read_settings(Setup& setup) {
    const auto flag = [&](const char* name, bool usual, const char* about) {
        return setup.setting(Parameter::flag(name, about).otherwise(usual)).flag();
    };
    const auto integer = [&](const char* name, int min, std::int64_t max, int usual, const char* about) {
        return setup.setting(Parameter::integer(name, min, max, "", about).otherwise(usual)).int32();
    };
    const auto speed_setting = [&](const char* name, Decimal min, Decimal usual, const char* about) {
        const Value given = setup.setting(Parameter::number(name, min, 1000, "m/s", about).otherwise(usual));
        return std::min(speed(given.number()), travel_max);
    };
    const auto ticks = [&](const char* name, Decimal usual, const char* about) {
        const Value given = setup.setting(Parameter::number(name, 0, 3600, "s", about).otherwise(usual));
        return static_cast<int>(given.number().scaled(ticks_per_second));
    };
    planar = flag("planar", false, "keeps each body in its own plane of x and z, turning only about y");
    fracture = flag("fracture", true, "whether stress is solved and bodies break");
    sleeps = flag("sleep", true, "whether bodies at rest fall asleep");
    craters = flag("craters", true, "whether blasts break terrain");
    iterations = integer("iterations", 3, 64, 10, "passes in a substep over an island that is small or has joints");
    bodies_max = integer("bodies_max", 1, 65536, 4096, "the most bodies; further fragments become debris");
    debris_max = integer("debris_max", 0, 65536, 2048, "the most pieces of debris; beyond it the oldest become dust");
    stress_cells_max =
        integer("stress_voxels_max", 1, cells_max, 8192, "the stress of a larger body is solved in blocks");
    speed_max = speed_setting("speed_max", "0.1", 60, "the top speed; it is never above 48 voxels a substep");
    sleep_speed = speed_setting("sleep_speed", 0, "0.02", "a body is at rest while all of it is slower");
    bounce_speed = speed_setting("bounce_speed", 0, "0.5", "slower meetings do not bounce");
    shatter_speed = speed_setting("shatter_speed", 0, 8, "debris that lands faster splits again");
    fuse_ticks = std::max(ticks("fuse", "0.05", "the time from an explosive's breaking to its blast"), 1);
    settle_ticks = ticks("settle_after", 3, "how long loose matter lies still before it returns to the terrain");
    const Value settle = setup.setting(
        Parameter::choice("settle", {"none", "fallen", "all"},
                          "what returns to the terrain: nothing, what fell from it, or all fragments and debris too")
            .otherwise("fallen"));
    settling = settle.text() == "none" ? Settling::none : settle.text() == "all" ? Settling::all : Settling::fallen;

    const Value unit = setup.setting(
        Parameter::number("strength_unit", 1000, 1000000000, "Pa", "the stress that a strength of 1 bears")
            .otherwise(30000));
    const Real area = Real::of(world.voxel * world.voxel);
    stress_per_impulse =
        area * Real::of(Decimal(unit_density * substeps_per_second * ticks_per_second) / unit.number());
    constexpr std::int64_t per_second_squared = std::int64_t{substeps_per_second} * substeps_per_second;
    gravity = converted(world.gravity, 1, per_second_squared);
    const Value grab = setup.setting(
        Parameter::number("grab_acceleration", 1, 1000, "m/s²", "how hard a grabbed body is drawn").otherwise(60));
    grab_acceleration = converted(grab.number(), 1, per_second_squared);
    metre_per_second = speed(1);
}

void Rules::read_substances(Setup& setup, const Value& data) {
    const auto& materials = setup.shared<Materials>();
    const std::vector<Parameter> parameters = substance_parameters();
    // A charge is a voxel of 5 cm, and a larger voxel holds more of them.
    constexpr int charges_per_cubic_metre = 8000;
    const auto read = [&](const Value& given, const std::string& what) {
        Value merged = data["default"];
        merged.merge(given);
        const Value entry = setup.check(merged, parameters, what);
        const auto real = [&](const char* key) { return Real::of(entry[key].number()); };
        return Substance{
            real("density"),
            real("strength"),
            real("elasticity"),
            real("friction"),
            real("gravity_scale"),
            real("brittleness"),
            real("ml_weight"),
            converted(entry["power"].number() * charges_per_cubic_metre, 1, unit_density * substeps_per_second),
            entry["fracture_depth"].int32()};
    };
    substances_.fill(read(Value::table(), "[bodies.default]"));
    const Value listed = materials.with_likenesses(data["materials"]);
    for (const std::string& name : listed.keys()) {
        const MaterialId id = materials.named(Value(name).from(listed[name].origin())).id;
        substances_[id] = read(listed[name], fmt::format("[bodies.materials.{}]", name));
    }
    for (std::size_t id = 0; id < Materials::id_count; ++id) {
        substances_[id].solid = materials.is_solid(static_cast<MaterialId>(id));
        friction_roots_[id] = sqrt(substances_[id].friction);
    }
}

void Rules::read_reactions(Setup& setup, const Value& table) {
    const auto& materials = setup.shared<Materials>();
    const std::vector<Parameter> parameters{
        materials.parameter("material", "one of the two"),
        materials.parameter("with", "the other; by default any").optional(),
        Parameter::number("transfer", 0, 16, "", "multiplies the stress of an impact, in both").otherwise(1),
        Parameter::number("elasticity", 0, 1, "", "multiplies the elasticity of the pair").otherwise(1),
        Parameter::number("crack_time", 0, 60, "s", "how long the cracks that it causes take to break").otherwise(0),
    };
    for (const std::string& name : table.keys()) {
        const Value entry = setup.check(table[name], parameters, fmt::format("[bodies.reactions.{}]", name));
        const bool is_with_any = !entry.has("with") || materials.named(entry["with"]).id == air;
        reactions_.push_back({materials.all_like(entry["material"]),
                              is_with_any ? MaterialSet().set() : materials.all_like(entry["with"]),
                              Real::of(entry["transfer"].number()), Real::of(entry["elasticity"].number()),
                              static_cast<int>(entry["crack_time"].number().scaled(ticks_per_second))});
    }
}

ContactMaterial Rules::meeting(MaterialId a, MaterialId b) const {
    constexpr Real transfer_max = Real::whole(16);
    const MaterialId like = b == air ? a : b;
    ContactMaterial meeting{friction_roots_[a] * friction_roots_[like],
                            std::max(substances_[a].elasticity, substances_[like].elasticity)};
    for (const Reaction& reaction : reactions_) {
        const auto fits = [&](MaterialId first, MaterialId second) {
            return reaction.first[first] && reaction.second[second];
        };
        if (!fits(a, b) && !fits(b, a)) continue;
        meeting.transfer = std::min(meeting.transfer * reaction.transfer, transfer_max);
        meeting.elasticity = meeting.elasticity * reaction.elasticity;
        meeting.crack_ticks = std::max(meeting.crack_ticks, reaction.crack_ticks);
    }
    return meeting;
}

Real Rules::converted(Decimal value, int lengths, std::int64_t divisor) const {
    Int128 raw = value.billionths() * Real::unit / Decimal::unit;
    for (int power = 0; power < lengths; ++power) raw = raw * Decimal::unit / world.voxel.billionths();
    return capped(divide_rounded<Int128>(raw, divisor));
}

Real Rules::impulse(Decimal newton_seconds) const {
    return converted(newton_seconds, 4, unit_density * substeps_per_second);
}

Real Rules::force(Decimal newtons) const {
    return converted(newtons, 4, unit_density * substeps_per_second * substeps_per_second);
}

Real Rules::torque(Decimal newton_metres) const {
    return converted(newton_metres, 5, unit_density * substeps_per_second * substeps_per_second);
}

Decimal Rules::kilograms(Real amount) const {
    return amount.decimal() * unit_density * world.voxel * world.voxel * world.voxel;
}

Decimal Rules::newton_seconds(Real momentum) const {
    return kilograms(momentum) * world.voxel * substeps_per_second;
}

Real Rules::mass(std::int64_t grams) const {
    return converted(Decimal::ratio(grams, 1000), 3, unit_density);
}

}  // namespace retick::bodies
