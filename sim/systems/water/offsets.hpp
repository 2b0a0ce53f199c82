#pragma once

#include <vector>

#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// While one lives, a loaded basin's arrays are as the rule must see them: what things displace, and the hollow under a
/// pool that sags, raise the bed, and water in free fall does not count.
class Offsets {
public:
    Offsets(const View& view, Basin& basin);
    Offsets(const Offsets&) = delete;
    Offsets& operator=(const Offsets&) = delete;
    ~Offsets();

private:
    struct Offset {
        int span = 0;
        std::int32_t raised = 0;
        std::int32_t withheld = 0;
    };

    void add_layer(Grid2<std::int32_t>::Reader rooms, Grid2<Sag>::Reader sags, const Basin::Tile& tile, int layer);

    Basin* basin_;
    std::vector<Offset> offsets_;
};

}  // namespace retick::water
