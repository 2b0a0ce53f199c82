#include "render/gpu/known_answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "render/tracer/shaders.hpp"
#include "sim/engine/error.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

// As in known_answer.comp.
constexpr std::uint32_t answer_group_size = 16;
constexpr std::uint32_t answer_groups = 4;
constexpr std::uint32_t answer_count = answer_groups * answer_group_size;
constexpr std::uint32_t answer_salt = 0x9e3779b1;

std::uint32_t answer_to(std::uint32_t word, std::uint32_t index) {
    for (std::uint32_t turn = 0; turn < 2 + (index & 3); ++turn) {
        const std::uint64_t product = std::uint64_t{word} * answer_salt;
        const auto high = static_cast<std::uint32_t>(product >> 32);
        const auto low = static_cast<std::uint32_t>(product);
        const std::int32_t signed_part = (static_cast<std::int32_t>(low) >> 7) / static_cast<std::int32_t>(index + 3);
        word = (high ^ (low << 5)) + static_cast<std::uint32_t>(signed_part) + low % (turn + 251) +
               static_cast<std::uint32_t>(31 - std::countl_zero(low | 1));
    }
    return word;
}

}  // namespace

void require_known_answer(Gpu& gpu) {
    std::array<std::uint32_t, answer_count + 1> question{};
    std::array<std::uint32_t, answer_count + 1> answer{};
    for (std::uint32_t index = 0; index < answer_count; ++index) {
        question[index] = static_cast<std::uint32_t>(mix(index + 1));
        answer[index] = answer_to(question[index], index);
        answer.back() += answer[index];
    }
    const auto shader = std::ranges::find(shader_files(), "known_answer.spv", &EmbeddedFile::name);
    RETICK_ASSERT(shader != shader_files().end(), "no such shader was embedded");
    gpu.reserve(known_answer_binding, question.size());
    gpu.write(known_answer_binding, 0, std::as_bytes(std::span(question)));
    gpu.dispatch({shader->bytes}, bytes_of(answer_salt), answer_groups, 1);
    if (std::ranges::equal(gpu.read(known_answer_binding, 0, answer.size()), answer)) return;
    throw EnvironmentError(
        fmt::format("the Vulkan device \"{}\" with the driver \"{}\" gives a wrong answer to a known sum; update the "
                    "driver, try another with --device, or check hashes alone with --no-frames",
                    gpu.info().name, gpu.info().driver));
}

}  // namespace retick
