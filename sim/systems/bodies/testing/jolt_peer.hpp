#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

namespace retick::bodies {

/// Boxes in Jolt, on one thread, with two collision steps a tick, no sleep and otherwise its own defaults. The world's
/// floor and sides are there. It takes plain numbers in SI units, as it is compiled with Jolt's flags.
class JoltPeer {
public:
    struct Block {
        std::array<float, 3> half{};
        std::array<float, 3> position{};
        /// x, y, z and w.
        std::array<float, 4> rotation{};
    };
    struct Scene {
        std::array<float, 3> size{};
        float gravity = 0;
        float friction = 0;
        float elasticity = 0;
        std::span<const Block> blocks;
    };

    explicit JoltPeer(const Scene& scene);
    JoltPeer(const JoltPeer&) = delete;
    JoltPeer& operator=(const JoltPeer&) = delete;
    ~JoltPeer();

    void run(int ticks);
    std::array<float, 3> position(std::size_t block) const;

private:
    struct Engine;

    std::unique_ptr<Engine> engine_;
};

}  // namespace retick::bodies
