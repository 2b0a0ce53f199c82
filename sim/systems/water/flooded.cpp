#include "sim/systems/water/flooded.hpp"

#include <set>

#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {

FloodedCaves::FloodedCaves(const View& view) {
    const auto pressures = view.read(pressure);
    const Reservoirs reservoirs(view);
    const auto is_pressed = [&](Int3 place) { return pressures.at(place.x, place.y, place.z) != 0; };
    std::set<Int3> seen;
    const auto look_around = [&](Cave& cave, Int3 place) {
        const Span span = reservoirs.at(place).span;
        for (const Int3 way : {Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
            const Box column = Box{place + way, place + way};
            reservoirs.for_each(column, [&](Int3 next, const Reservoir& other) {
                if (other.pool().between(span.bottom(), span.top()) == 0) return;
                if (!is_pressed(next)) {
                    cave.mouths.push_back(next);
                    cave.held_at_mouths += other.held;
                } else if (seen.insert(next).second) {
                    cave.spans.push_back(next);
                }
            });
        }
    };
    for (const ChunkId chunk : pressures.field().stored_chunks()) {
        pressures.layout().cells(chunk).for_each([&](Int3 first) {
            if (!is_pressed(first) || !seen.insert(first).second) return;
            Cave& cave = caves_.emplace_back(Cave{.spans = {first}});
            for (std::size_t index = 0; index < cave.spans.size(); ++index) look_around(cave, cave.spans[index]);
        });
    }
}

void FloodedCaves::follow(Tick& tick) const {
    const auto volumes = tick.read(volume);
    const auto pressures = tick.write(pressure);
    for (const Cave& cave : caves_) {
        if (cave.mouths.empty()) continue;
        std::int64_t held = 0;
        for (const Int3 mouth : cave.mouths) held += volumes.at(mouth.x, mouth.y, mouth.z);
        // Rounding each mean, and not their difference, keeps the errors from adding up.
        const std::int64_t count = std::ssize(cave.mouths);
        const auto change = static_cast<std::int32_t>(held / count - cave.held_at_mouths / count);
        for (const auto& [x, y, layer] : cave.spans) pressures.set(x, y, pressures.at(x, y, layer) + change, layer);
    }
}

}  // namespace retick::water
