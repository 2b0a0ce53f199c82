#include "sim/space/ramp.hpp"

namespace retick::terrain {

Fixed ramp_height(Ramp shape, Fixed east, Fixed north) {
    const int south_west = corner_height(shape, 0, 0);
    const int south_east = corner_height(shape, 1, 0);
    const int north_west = corner_height(shape, 0, 1);
    const int north_east = corner_height(shape, 1, 1);
    const bool is_ridge = south_west == north_east && south_east == north_west;
    if (is_ridge ? south_west == 1 : south_west != north_east) {
        // The fold runs from the south-west to the north-east.
        return Fixed::whole(south_west) + (east > north
                                               ? east * (south_east - south_west) + north * (north_east - south_east)
                                               : north * (north_west - south_west) + east * (north_east - north_west));
    }
    const Fixed one = Fixed::whole(1);
    if (east + north < one) {
        return Fixed::whole(south_west) + east * (south_east - south_west) + north * (north_west - south_west);
    }
    return Fixed::whole(north_east) + (one - east) * (north_west - north_east) +
           (one - north) * (south_east - north_east);
}

Fixed top_height(const Grid3<Ramp>::Reader& ramps, Fixed x, Fixed y, int z) {
    const Int3 voxel{x.floor(), y.floor(), z};
    return Fixed::whole(z) + ramp_height(ramps.at(voxel), x - Fixed::whole(voxel.x), y - Fixed::whole(voxel.y));
}

const std::vector<std::string>& ramp_names() {
    static const std::vector<std::string> names{"cube",
                                                "inner_north_east",
                                                "inner_north_west",
                                                "north",
                                                "inner_south_east",
                                                "east",
                                                "ridge_north_east",
                                                "outer_north_east",
                                                "inner_south_west",
                                                "ridge_north_west",
                                                "west",
                                                "outer_north_west",
                                                "south",
                                                "outer_south_east",
                                                "outer_south_west"};
    return names;
}

}  // namespace retick::terrain
