#include "harness/testing/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/value.hpp"

namespace retick {
namespace {

constexpr int plot_side = 64;
constexpr int plots_in_a_row = 4;

/// Places in one plot, as TOML.
struct Plot {
    int number = 0;

    std::string at(int x, int y, int z) const {
        const Int3 corner{number % plots_in_a_row * plot_side, number / plots_in_a_row * plot_side, 0};
        return Value(corner + Int3{x, y, z}).to_string();
    }
    std::string box(Int3 low, Int3 high) const {
        return fmt::format("box = [{}, {}]", at(low.x, low.y, low.z), at(high.x, high.y, high.z));
    }
};

std::string plot_steps(Plot plot) {
    std::string steps;
    const auto add = [&](std::string_view verb, const std::string& keys) {
        steps += fmt::format("[[build]]\ndo = '{}'\n{}\n", verb, keys);
    };
    const auto fill = [&](Int3 low, Int3 high, std::string_view material) {
        add("fill", fmt::format("{}\nmaterial = '{}'", plot.box(low, high), material));
    };
    fill({0, 0, 0}, {63, 63, 9}, "soil");
    fill({0, 34, 10}, {63, 63, 10}, "grass");
    fill({2, 2, 2}, {61, 29, 9}, "air");
    add("pour", plot.box({2, 2, 2}, {23, 29, 8}));
    add("ignite", plot.box({2, 36, 10}, {4, 60, 10}));
    add("plant",
        fmt::format("at = [{}, {}]\nspecies = 'birch'\nheight = 32", plot.number % plots_in_a_row * plot_side + 40,
                    plot.number / plots_in_a_row * plot_side + 48));
    // On the bank: afloat, its contacts would follow where it drifts, and not the scale.
    add("body", plot.box({50, 30, 11}, {53, 31, 12}) + "\nmaterial = 'wood'");
    add("animals.release", plot.box({20, 20, 30}, {40, 40, 40}) + "\nspecies = 'bird'\ncount = 2");
    return steps;
}

/// A stone is laid in the water's way, and dug out again.
std::string stroke(int index, const Scale& scale) {
    const Plot plot{index / 2 % scale.plots};
    const int x = 28 + index / 2 * 7 % 16;
    const int y = 4 + index / 2 * 5 % 22;
    const std::string box = plot.box({x, y, 2}, {x + 2, y + 2, 5});
    return fmt::format("[[input]]\ntick = {}\n{}\n{}\n", 1 + std::int64_t{index} * scale.ticks / scale.inputs, box,
                       index % 2 == 0 ? "do = 'fill'\nmaterial = 'stone'" : "do = 'dig'");
}

}  // namespace

std::string scaled_scenario(const Scale& scale) {
    std::string text = fmt::format(
        "ticks = {}\nsystems = ['water', 'sky', 'fire', 'plants', 'undo', 'collapse', 'bodies', 'animals']\n"
        "[world]\nsize = [{}, {}, 64]\n"
        "[[build]]\ndo = 'weather'\nmood = 'rain'\n"
        "[[probe]]\nname = 'ledger'\nof = 'ledger.error'\n",
        scale.ticks, std::min(scale.plots, plots_in_a_row) * plot_side,
        divide_up(scale.plots, plots_in_a_row) * plot_side);
    for (int plot = 0; plot < scale.plots; ++plot) text += plot_steps({plot});
    for (int index = 0; index < scale.inputs; ++index) text += stroke(index, scale);
    for (int tick = 0; tick <= scale.ticks; tick += 60)
        text += fmt::format("[[expect]]\nprobe = 'ledger'\ntick = {}\nmin = 0\nmax = 0\n", tick);
    return text;
}

double work_ratio(const Json& smaller, const Json& larger) {
    double greatest = 0;
    for (const std::string& name : smaller.keys()) {
        if (smaller[name].number() > 0 && std::ranges::count(larger.keys(), name) > 0)
            greatest = std::max(greatest, larger[name].number() / smaller[name].number());
    }
    return greatest;
}

}  // namespace retick
