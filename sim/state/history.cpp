#include "sim/state/history.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace retick {

/// Its bytes follow it in memory: the whole chunk, one record of a uniform chunk, or none for the default.
struct alignas(64) History::Version {
    Version* older = nullptr;
    Version* newer = nullptr;
    Version* sibling = nullptr;
    /// The first generation that sees it.
    Generation born = 0;
    std::uint32_t field = 0;
    ChunkId chunk = 0;
    std::size_t size = 0;

    std::byte* data() { return reinterpret_cast<std::byte*>(this + 1); }
    std::span<const std::byte> bytes() const { return {reinterpret_cast<const std::byte*>(this + 1), size}; }

    static Version* create(std::size_t bytes) {
        return new (::operator new (sizeof(Version) + bytes, std::align_val_t{alignof(Version)}))
            Version{.size = bytes};
    }
    static void destroy(Version* version) { ::operator delete (version, std::align_val_t{alignof(Version)}); }
    static void destroy_chain(Version* version) {
        while (version != nullptr) destroy(std::exchange(version, version->older));
    }
};

History::Version*& History::Shelf::newest(ChunkId chunk) {
    const std::size_t page = chunk / box_chunks;
    if (page >= pages.size()) pages.resize(page + 1);
    if (!pages[page]) pages[page] = std::make_unique<std::array<Version*, box_chunks>>();
    return (*pages[page])[chunk % box_chunks];
}

const History::Version* History::Shelf::find(ChunkId chunk, Generation generation) const {
    const std::size_t page = chunk / box_chunks;
    const Version* version = page < pages.size() && pages[page] ? (*pages[page])[chunk % box_chunks] : nullptr;
    while (version != nullptr && version->born > generation) version = version->older;
    return version;
}

History::Version* History::Shelf::make(std::size_t bytes) {
    if (bytes != chunk_bytes || spare == nullptr) return Version::create(bytes);
    __builtin_prefetch(spare->older);
    return std::exchange(spare, spare->older);
}

void History::Shelf::free(Version* version) {
    if (version->size != chunk_bytes) {
        Version::destroy(version);
        return;
    }
    version->older = std::exchange(spare, version);
}

History::~History() {
    for (const Shelf& shelf : shelves_) {
        Version::destroy_chain(shelf.spare);
        for (const auto& page : shelf.pages) {
            if (page) std::ranges::for_each(*page, Version::destroy_chain);
        }
    }
}

std::size_t History::record(std::size_t field, const Field& source, std::span<const ChunkId> chunks) {
    const std::scoped_lock lock(mutex_);
    Shelf& shelf = shelves_[field];
    shelf.chunk_bytes = source.info().chunk_bytes();
    const auto last_held = held_.rbegin();
    const auto replace = [&](Version*& newest, Version* older, ChunkId chunk, std::size_t bytes, Generation born) {
        newest = shelf.make(bytes);
        *newest = {older, nullptr, nullptr, born, static_cast<std::uint32_t>(field), chunk, bytes};
        if (older != nullptr) older->newer = newest;
    };

    // A tick has pushed the old versions out of the cache. Asked for together, they come back at the same time.
    for (const ChunkId chunk : chunks) __builtin_prefetch(shelf.newest(chunk));
    std::size_t copied = 0;
    for (const ChunkId chunk : chunks) {
        std::span<const std::byte> bytes = source.bytes(chunk);
        if (source.is_uniform(chunk)) bytes = bytes.first(source.is_stored(chunk) ? source.record_bytes() : 0);
        Version*& newest = shelf.newest(chunk);
        // Even the default gets a version, so that `differences` finds the chunk.
        if (newest == nullptr && !held_.empty()) replace(newest, nullptr, chunk, 0, 0);

        Version* const old = newest;
        if (!held_.empty() && old->born <= last_held->first) {
            replace(newest, old, chunk, bytes.size(), open_);
            old->sibling = std::exchange(last_held->second, old);
        } else if (old == nullptr || old->size != bytes.size()) {
            replace(newest, old != nullptr ? old->older : nullptr, chunk, bytes.size(), open_);
            if (old != nullptr) shelf.free(old);
        } else {
            old->born = open_;
        }
        std::memcpy(newest->data(), bytes.data(), bytes.size());
        copied += bytes.size();
    }
    return copied;
}

History::Generation History::close_generation() {
    const std::scoped_lock lock(mutex_);
    held_.emplace_hint(held_.end(), open_, nullptr);
    return open_++;
}

void History::release(Generation generation) {
    const std::scoped_lock lock(mutex_);
    const auto found = held_.find(generation);
    const auto heir = found == held_.begin() ? held_.end() : std::prev(found);
    for (Version* next = found->second; next != nullptr;) {
        Version* const version = std::exchange(next, next->sibling);
        if (heir != held_.end() && version->born <= heir->first) {
            version->sibling = std::exchange(heir->second, version);
            continue;
        }
        version->newer->older = version->older;
        if (version->older != nullptr) version->older->newer = version->newer;
        shelves_[version->field].free(version);
    }
    held_.erase(found);
}

History::Places History::all() const {
    const std::scoped_lock lock(mutex_);
    Places places(fields());
    for (const Shelf& shelf : shelves_) {
        for (const auto& page : shelf.pages) {
            if (!page) continue;
            for (const Version* version : *page) {
                if (version != nullptr) places[version->field].push_back(version->chunk);
            }
        }
    }
    return places;
}

History::Places History::differences(Generation a, Generation b) const {
    const std::scoped_lock lock(mutex_);
    const Generation earlier = std::min(a, b);
    Places places(fields());
    // What the earlier one sees and the later does not belongs to a generation from the one up to before the other.
    for (auto held = held_.find(earlier); held->first != std::max(a, b); ++held) {
        for (const Version* version = held->second; version != nullptr; version = version->sibling) {
            if (version->born <= earlier) places[version->field].push_back(version->chunk);
        }
    }
    return places;
}

void History::restore(Generation generation, std::size_t field, std::span<const ChunkId> chunks, Field& target) const {
    const std::scoped_lock lock(mutex_);
    for (const ChunkId chunk : chunks) {
        const Version* version = shelves_[field].find(chunk, generation);
        const std::span<const std::byte> bytes = version != nullptr ? version->bytes() : std::span<const std::byte>();
        const std::span<const std::byte> now = target.bytes(chunk);
        if (bytes.empty() || bytes.size() < target.info().chunk_bytes()) {
            target.fill(chunk, bytes);
        } else if (bytes.size() != now.size() || std::memcmp(bytes.data(), now.data(), now.size()) != 0) {
            target.store(chunk, bytes);
        }
    }
}

}  // namespace retick
