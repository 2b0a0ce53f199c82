#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "render/scene/volume.hpp"

namespace retick::render {

/// For each column of the world, the height at which rain lands and how wet it is there. It starts at zero.
class CoverMap {
public:
    /// `store` is the scene's, and the size is in voxels.
    CoverMap(std::shared_ptr<BrickStore> store, Int3 world_size)
        : store_(std::move(store)),
          width_(world_size.x),
          words_(width_ * world_size.y),
          address_(store_->contents.allocate(words_)) {
        store_->contents.write(address_, std::vector<std::uint32_t>(words_));
    }
    CoverMap(const CoverMap&) = delete;
    CoverMap& operator=(const CoverMap&) = delete;
    ~CoverMap() { store_->contents.release(address_, words_); }

    /// `wetness` is from 0 to 255.
    static constexpr std::uint32_t column(int height, int wetness) {
        return static_cast<std::uint16_t>(height) | static_cast<std::uint32_t>(wetness * 257) << 16;
    }

    /// Sets a run of columns eastwards from (x, y).
    void set_row(int x, int y, std::span<const std::uint32_t> columns) {
        store_->contents.write(static_cast<Heap::Address>(address_ + y * width_ + x), columns);
    }
    /// Of its first column, in the store's `contents`.
    Heap::Address address() const { return address_; }

private:
    std::shared_ptr<BrickStore> store_;
    std::size_t width_;
    std::size_t words_;
    Heap::Address address_;
};

}  // namespace retick::render
