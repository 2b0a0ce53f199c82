#include "sim/engine/schedule/wakefulness.hpp"

#include "sim/engine/schedule/engine.hpp"

namespace retick {

std::vector<Box> Wakefulness::boxes() const {
    std::vector<Box> boxes;
    for (const Engine::Sleeper& sleeper : engine_->sleepers) {
        if (!sleeper.awake) continue;
        const Layout& layout = sleeper.awake->layout();
        for (const ChunkId chunk : sleeper.awake->latest()) {
            const Box cells = layout.cells(chunk);
            Box voxels{cells.low * layout.cell_size(),
                       (cells.high + Int3{1, 1, 1}) * layout.cell_size() - Int3{1, 1, 1}};
            if (layout.kind() == FieldKind::grid2) voxels.high.z = engine_->world.size.z;
            boxes.push_back(voxels.clipped(engine_->world.bounds()));
        }
    }
    return boxes;
}

}  // namespace retick
