#pragma once

#include <array>
#include <memory>

#include "sim/engine/schedule/view.hpp"

namespace retick::bodies {

/// The bodies of a state, in Bullet: with the same merged boxes, masses, friction, substeps and iterations. The world's
/// floor and sides are there, but not its terrain. It is for bodies of one material, which do not sleep or break.
class BulletPeer {
public:
    explicit BulletPeer(const View& view);
    BulletPeer(const BulletPeer&) = delete;
    BulletPeer& operator=(const BulletPeer&) = delete;
    ~BulletPeer();

    void run(int ticks);
    /// A body's centre of mass, in voxels.
    std::array<double, 3> position(RowId id) const;
    int contact_points() const;

private:
    struct Engine;

    std::unique_ptr<Engine> engine_;
};

}  // namespace retick::bodies
