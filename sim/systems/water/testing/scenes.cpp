#include "sim/systems/water/testing/scenes.hpp"

#include <fmt/core.h>

namespace retick::water {
namespace {

Box random_box(Random random, Int3 size, Int3 extent_max) {
    const auto below = [&](int key, Int3 limit) {
        return Int3{random.at(key, 0).below(limit.x), random.at(key, 1).below(limit.y),
                    random.at(key, 2).below(limit.z)};
    };
    const Int3 low = below(0, size);
    return Box{low, low + below(1, extent_max)}.clipped(Box::of_size(size));
}

}  // namespace

std::string water_config(Int3 size, std::string_view more) {
    return fmt::format("systems = ['water']\nworld.size = {}\n{}", Value(size).to_string(), more);
}

std::string fill(const Box& box, std::string_view material) {
    return fmt::format("{{do = 'fill', box = {}, material = '{}'}}", Value(box).to_string(), material);
}

std::string pour(const Box& box) {
    return fmt::format("{{do = 'pour', box = {}}}", Value(box).to_string());
}

std::string drain(const Box& box) {
    return fmt::format("{{do = 'drain', box = {}}}", Value(box).to_string());
}

std::string random_edit(Random random, Int3 size) {
    constexpr std::array extents{Int3{24, 24, 2}, Int3{12, 12, 5}, Int3{3, 3, 40}};
    const Box box = random_box(random, size, extents[random.with(1).below(extents.size())]);
    return fill(box, random.with(2).below(3) == 0 ? "air" : "stone");
}

std::vector<std::string> random_caves(Random random, Int3 size) {
    std::vector<std::string> commands;
    for (int index = 0; index < 20 + size.x * size.y / 30; ++index) {
        const Random step = random.with(index);
        commands.push_back(index % 5 == 4 ? pour(random_box(step, size, {30, 30, 16})) : random_edit(step, size));
    }
    commands.push_back(pour(Box::of_size({divide_up(size.x, 3), size.y, size.z})));
    return commands;
}

void set_volumes(Sandbox& box, const std::function<std::int32_t(int x, int y)>& units) {
    const Grid2<std::int32_t>::Writer volumes(*box.state().find(volume));
    const Int3 size = box.view().world().size;
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) volumes.set(x, y, units(x, y));
    }
}

double level(Sandbox& box, int x, int y) {
    return box.measure(fmt::format("{{of = 'water.level', at = [{}, {}]}}", x, y));
}

std::int64_t imbalance(const Sandbox& box) {
    const std::vector<Ledger::Balance> balances = box.balances();
    const auto found = std::ranges::find(balances, "water", &Ledger::Balance::substance);
    return found->counted - found->booked;
}

bool falls_asleep(Sandbox& box, int ticks_max) {
    for (int tick = 0; tick < ticks_max; ++tick) {
        const std::int64_t before = box.counter("water.tiles_awake");
        box.run(1);
        if (box.counter("water.tiles_awake") == before && box.view().read(drops).ids().empty()) return true;
    }
    return false;
}

}  // namespace retick::water
