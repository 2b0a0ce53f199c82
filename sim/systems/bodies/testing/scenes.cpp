#include "sim/systems/bodies/testing/scenes.hpp"

#include <fmt/core.h>

namespace retick::bodies {

Sandbox yard(std::string_view more, RunOptions options) {
    return Sandbox(fmt::format("systems = ['bodies']\nworld.size = [64, 32, 64]\n{}", more), std::move(options));
}

std::string block(std::string_view name, const Box& box, std::string_view material, std::string_view more) {
    return fmt::format("{{do = 'body', name = '{}', box = {}, material = '{}'{}}}", name, Value(box).to_string(),
                       material, more);
}

double of_body(Sandbox& sandbox, std::string_view what, std::string_view name) {
    return sandbox.measure(fmt::format("{{of = 'body.{}', body = '{}'}}", what, name));
}

double of_all(Sandbox& sandbox, std::string_view what) {
    return sandbox.measure(fmt::format("{{of = 'bodies.{}'}}", what));
}

Sandbox collapsing_pile(int across, int along, std::string_view more, RunOptions options) {
    constexpr int pitch = 6;
    constexpr int layers = 10;
    Sandbox sandbox(fmt::format("systems = ['bodies']\nworld.size = [{}, {}, 48]\nbodies.sleep = false\n{}",
                                across * pitch + 2, along * pitch + 2, more),
                    std::move(options));
    std::vector<std::string> commands;
    Box::of_size({across, along, layers}).for_each([&](Int3 at) {
        const Random random = Random(1, "pile").at(at);
        const Int3 low{1 + at.x * pitch, 3 + at.y * pitch, 1 + at.z * 4};
        commands.push_back(block(std::to_string(commands.size()), {low, low + Int3{4, 0, 1}}, "concrete",
                                 fmt::format(", rotation = [{}, {}, {}]", random.with(0).between(-40, 40),
                                             random.with(1).between(-15, 15), random.with(2).between(-90, 90))));
    });
    sandbox.build(commands);
    return sandbox;
}

}  // namespace retick::bodies
