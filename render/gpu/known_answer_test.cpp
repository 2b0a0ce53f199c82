#include "render/gpu/known_answer.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/engine/error.hpp"

namespace retick {
namespace {

/// A real device whose driver gets one bit of its results wrong.
class FaultyGpu final : public Gpu {
public:
    std::size_t wrong_word = 0;

    const DeviceInfo& info() const override { return real_->info(); }
    const GpuLimits& limits() const override { return real_->limits(); }
    bool reserve(int binding, std::size_t words) override { return real_->reserve(binding, words); }
    void write(int binding, std::size_t first_word, std::span<const std::byte> bytes) override {
        real_->write(binding, first_word, bytes);
    }
    void clear(int binding, std::size_t first_word, std::size_t words) override {
        real_->clear(binding, first_word, words);
    }
    void dispatch(const Kernel& kernel, std::span<const std::byte> arguments, int groups_x, int groups_y) override {
        real_->dispatch(kernel, arguments, groups_x, groups_y);
    }
    void dispatch_indirect(const Kernel& kernel, std::span<const std::byte> arguments, int binding,
                           std::size_t first_word) override {
        real_->dispatch_indirect(kernel, arguments, binding, first_word);
    }
    std::span<const std::uint32_t> read(int binding, std::size_t first_word, std::size_t words) override {
        const std::span<const std::uint32_t> right = real_->read(binding, first_word, words);
        words_.assign(right.begin(), right.end());
        if (wrong_word < words) words_[wrong_word] ^= 1;
        return words_;
    }

private:
    std::unique_ptr<Gpu> real_ = open_gpu("", std::vector(2, BufferKind::storage));
    std::vector<std::uint32_t> words_;
};

TEST(KnownAnswer, OneWrongBitIsTheMachinesFaultAndNamesTheDriver) {
    FaultyGpu gpu;
    for (const std::size_t word : {0, 37, 64}) {
        gpu.wrong_word = word;
        EXPECT_THAT([&] { require_known_answer(gpu); },
                    testing::ThrowsMessage<EnvironmentError>(testing::HasSubstr(gpu.info().driver)));
    }
    gpu.wrong_word = 1000;
    EXPECT_NO_THROW(require_known_answer(gpu));
}

}  // namespace
}  // namespace retick
