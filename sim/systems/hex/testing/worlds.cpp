#include "sim/systems/hex/testing/worlds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace retick::hex {

std::string plane_config(int columns, int rows, std::string_view more) {
    return fmt::format(R"(
        systems = ['hex']
        world.size = [32, 24, 4]
        hex.size = [{}, {}]
        data.hex.types.bead = {{id = 128, layer = 'object', mass = 1, colour = '#ff0000'}}
        data.hex.types.drop = {{id = 129, layer = 'object', mass = 1, colour = '#0000ff', cohesion = 45, viscosity = 8}}
        data.hex.types.kite = {{id = 130, layer = 'air', mass = 1, colour = '#00ff00'}}
        {})",
                       columns, rows, more);
}

std::vector<std::string> busy_commands(std::int64_t tick) {
    constexpr std::array types{"moss", "water", "mist", "fire", "ice", "rock", "moss", "water", "embers"};
    constexpr std::array shapes{"disc", "ring", "beam", "cone"};
    const Random random = Random(0, "busy").with(tick);
    const auto draw = [&](int key, int low, int high) { return random.with(key).between(low, high); };
    const std::string at =
        fmt::format("at = [{}.{}, {}.{}]", draw(0, 0, 15), draw(1, 0, 9), draw(2, 0, 11), draw(3, 0, 9));
    const char* type = types[random.with(4).below(types.size())];
    switch (tick % 12) {
        case 1:
        case 7: return {fmt::format("{{do = 'hex.scatter', type = '{}', count = 6, speed = {}}}", type, draw(5, 0, 9))};
        case 3: return {fmt::format("{{do = 'hex.place', type = '{}', {}, mass = {}.001}}", type, at, draw(5, 0, 40))};
        case 5:
            return {
                fmt::format("{{do = 'hex.spell', {}, shape = '{}', radius = 3, heading = {}, push = {}, swirl = {}, "
                            "thrust = {}, delay = 0.1, duration = 0.4}}",
                            at, shapes[tick / 12 % shapes.size()], draw(5, 0, 359), draw(6, -60, 30), draw(7, -20, 20),
                            tick % 120 == 5 ? 5000 : draw(8, 0, 20))};
        case 9: return {fmt::format("{{do = 'hex.remove', {}, radius = 1}}", at)};
        default: return {};
    }
}

std::vector<Object> objects_of(const Sandbox& box) {
    std::vector<Object> all;
    box.view().read(objects).for_each([&](RowId /*id*/, const Object& object) { all.push_back(object); });
    return all;
}

double least_distance(const std::vector<Object>& all, Int2 size) {
    double least = HUGE_VAL;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const Object& a = all[index];
        for (const Object& b : std::span(all).first(index)) {
            if (a.layer != b.layer) continue;
            Box{{-1, -1, 0}, {1, 1, 0}}.for_each([&](Int3 laps) {
                const double q = b.at.cell.x - a.at.cell.x + laps.x * size.x;
                const double r = b.at.cell.y - a.at.cell.y + laps.y * size.y;
                const double x = (2 * q + r) * half_column + b.at.offset.x - a.at.offset.x;
                const double y = r * row_height + b.at.offset.y - a.at.offset.y;
                least = std::min(least, x * x + y * y);
            });
        }
    }
    return std::sqrt(least) / one;
}

}  // namespace retick::hex
