#include "sim/systems/learning/testing/scenes.hpp"

#include <fmt/core.h>

#include <array>

#include "sim/engine/schedule/documents.hpp"

namespace retick::learning {
namespace {

std::string config_of(std::string_view more) {
    return fmt::format("systems = ['bodies', 'learning']\n world.size = [64, 32, 64]\n {}", more);
}

}  // namespace

Sandbox classroom(std::string_view more) {
    return Sandbox(config_of(more));
}

Sandbox classroom_with(const std::string& json, std::string_view more) {
    const auto load = [json](std::string_view /*format*/, const Value& /*path*/, const Value& /*arguments*/) {
        const auto bytes = std::as_bytes(std::span(json));
        return Bytes(bytes.begin(), bytes.end());
    };
    return Sandbox(config_of(fmt::format("learning.weights = 'weights.json'\n {}", more)),
                   {.threads = 1, .load_file = load});
}

void throw_blocks(Sandbox& box, int count) {
    constexpr std::array materials{"wood", "metal", "glass", "concrete", "rubber"};
    constexpr int ticks_each = 7;
    for (int block = 0; block < count; ++block) {
        const Random random = box.view().random("throw");
        const auto roll = [&](int key, int low, int high) { return random.with(key).between(low, high); };
        const bool is_blasted = block % 3 == 2;
        const Int3 low{roll(0, 6, 40), roll(1, 6, 20), 8};
        const Box cells{low, low + Int3{roll(2, 1, 13), roll(3, 0, 4), roll(4, 0, 4)}};
        box.input({fmt::format(
            "{{do = 'body', name = '{}', box = {}, material = '{}', velocity = [0, 0, {}], rotation = [{}, {}, 0]}}",
            block, Value(cells).to_string(), materials[block % materials.size()], is_blasted ? 0 : -roll(5, 4, 14),
            roll(6, -60, 60), roll(7, -40, 40))});
        if (is_blasted)
            box.input({fmt::format("{{do = 'explode', at = {}, power = {}}}", Value(low).to_string(), roll(8, 2, 60))});
        box.run(ticks_each - 2);
        box.input({fmt::format("{{do = 'delete', body = '{}'}}", block)});
    }
}

const std::string& graduate() {
    static const std::string json = [] {
        Sandbox box = classroom("learning.sample_ticks = 1");
        box.build();
        throw_blocks(box, 100);
        // It goes on training for this long after the last sample.
        box.run(200);
        return saved_json(box);
    }();
    return json;
}

const std::vector<std::vector<std::string>>& exam_scenes() {
    static const std::vector<std::vector<std::string>> scenes{
        {"{do = 'structure', template = 'tower', box = [[24, 10, 0], [35, 21, 29]], material = 'concrete'}",
         "{do = 'explode', at = [24, 10, 3], power = 40}"},
        {"{do = 'body', box = [[30, 8, 1], [31, 23, 16]], material = 'glass'}",
         "{do = 'joint', box = [[30, 8, 1], [31, 8, 16]]}", "{do = 'joint', box = [[30, 23, 1], [31, 23, 16]]}",
         "{do = 'body', box = [[22, 14, 8], [25, 17, 11]], material = 'metal', velocity = [7, 0, 0]}"},
        {"{do = 'structure', template = 'bridge', box = [[10, 12, 0], [53, 19, 13]], material = 'wood'}",
         "{do = 'body', box = [[28, 13, 18], [35, 18, 23]], material = 'metal', velocity = [0, 0, -4]}"},
    };
    return scenes;
}

double of_network(Sandbox& box, std::string_view what, std::string_view network) {
    return box.measure(fmt::format("{{of = 'learning.{}', network = '{}'}}", what, network));
}

std::string saved_json(const Sandbox& box) {
    // The document is only tables, lists and numbers, whose TOML differs from JSON in its keys alone.
    std::string json;
    std::string key;
    for (const char letter : ExportDocuments::of(box.view()).to_string()) {
        if (letter >= 'a' && letter <= 'z') {
            key += letter;
        } else if (letter == '=') {
            json += '"' + std::exchange(key, {}) + "\":";
        } else {
            json += letter;
        }
    }
    return json;
}

}  // namespace retick::learning
