#include "sim/systems/collapse/rules.hpp"

#include <algorithm>

#include "sim/space/falling.hpp"

namespace retick::collapse {
namespace {

std::array<Role, Materials::id_count> read_roles(Setup& setup) {
    const auto& materials = setup.shared<Materials>();
    // In the order of Role.
    const std::vector<std::string> names{"bearing", "leafy", "rooted"};
    std::vector<Parameter> parameters;
    for (const std::string& material : materials.names()) {
        const Value usual = materials.named(material).solid ? names[0] : names[1];
        parameters.push_back(Parameter::choice(material, names, "how it is held up").otherwise(usual));
    }
    const Value table = setup.check(materials.with_likenesses(setup.data("support")), parameters, "[support]");
    std::array<Role, Materials::id_count> roles{};
    for (const std::string& material : materials.names()) {
        roles[materials.named(material).id] =
            static_cast<Role>(std::ranges::find(names, table[material].text()) - names.begin());
    }
    roles[air] = Role::none;
    return roles;
}

/// Debris is as dense as the same material is in a body.
std::array<Fixed, Materials::id_count> read_densities(Setup& setup) {
    const auto& materials = setup.shared<Materials>();
    const Value& data = setup.data("bodies");
    const Value listed = materials.with_likenesses(data["materials"]);
    const Parameter density = Parameter::number("density", "0.01", 25, "", "relative to water").otherwise("1.4");
    std::array<Fixed, Materials::id_count> densities{};
    densities.fill(Fixed::whole(1));
    for (const std::string& name : materials.names()) {
        const Value& given = (listed[name].has("density") ? listed[name] : data["default"])["density"];
        const Value entry = setup.check(Value::table({{"density", given}}), {density}, "[bodies.materials]");
        densities[materials.named(name).id] = entry["density"].fixed();
    }
    return densities;
}

}  // namespace

Rules::Rules(Setup& setup) : roles(read_roles(setup)), densities(read_densities(setup)) {
    const auto count = [&](std::string name, int least, int usual, std::string unit, std::string about) {
        constexpr int count_max = 1 << 20;
        return setup
            .setting(Parameter::integer(std::move(name), least, count_max, std::move(unit), std::move(about))
                         .otherwise(usual))
            .integer();
    };
    const Value limit = setup.setting(Parameter::integer("search_limit", 1, INT32_MAX, "voxels",
                                                         "a chunk of this size counts as held; by default none does")
                                          .optional());
    search_limit = limit.is_none() ? SIZE_MAX : static_cast<std::size_t>(limit.integer());
    leafy_limit = count("leafy_limit", 0, 64, "voxels", "loose foliage of up to this size stays where it is");
    pieces_max = count("pieces", 0, 131071, "", "the most pieces of debris at once; any more vanish");
    const World& world = setup.world();
    gravity = space::gravity_per_tick(world);
    burst = world.voxels_per_tick(
        setup
            .setting(Parameter::number("burst", 0, 5, "m/s", "the most sideways speed that debris starts with")
                         .otherwise("0.5"))
            .number());
    settles =
        setup.setting(Parameter::flag("settle", "whether debris lands as rubble; if not, it vanishes").otherwise(true))
            .flag();
}

}  // namespace retick::collapse
