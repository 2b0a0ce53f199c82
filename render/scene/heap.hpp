#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace retick::render {

/// An array of words, handed out in blocks, that knows which parts a copy of it on a device lacks.
class Heap {
public:
    /// The index of a word.
    using Address = std::uint32_t;

    /// A run of words.
    struct Range {
        /// The index of its first word.
        std::size_t first = 0;
        /// In words.
        std::size_t count = 0;
    };

    /// The first words are zero and never handed out, so a small number cannot be taken for an address.
    static constexpr Address first_address = 256;

    /// An empty heap, which may grow to so many words of 32 bits.
    explicit Heap(std::size_t most_words);

    /// Throws EnvironmentError when the heap would outgrow its limit.
    Address allocate(std::size_t count);
    /// Gives back a block, with the count that it was allocated with.
    void release(Address address, std::size_t count);

    /// Returns whether any word changed.
    bool write(Address address, std::span<const std::uint32_t> words);
    /// All of them, by address.
    std::span<const std::uint32_t> words() const { return words_; }

    /// Ranges, in order and apart, that cover all that was allocated or changed since the last call.
    std::vector<Range> take_changes();

private:
    void mark_changed(std::size_t first, std::size_t count);

    std::size_t most_words_;
    std::vector<std::uint32_t> words_;
    std::vector<bool> changed_pages_;
    std::map<std::size_t, std::vector<Address>> free_by_size_;
};

}  // namespace retick::render
