#include "harness/golden/source_digest.hpp"

#include <fstream>

#include "harness/golden/provenance.hpp"
#include "harness/io/child.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/source.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

std::uint64_t digest_of_file(const Path& path) {
    std::uint64_t digest = 0;
    std::string piece(std::size_t{1} << 20, 0);
    for (std::ifstream file(path, std::ios::binary); file;) {
        file.read(piece.data(), std::ssize(piece));
        digest = mix(digest + digest_of_text(std::string_view(piece).substr(0, file.gcount())));
    }
    return digest;
}

std::uint64_t digest_of_scenario(const Scenario& scenario) {
    std::uint64_t digest = digest_of_text(to_document(scenario).to_string());
    for (const auto& [name, bytes] : scenario.config.assets) digest = mix(digest + digest_bytes(*bytes));
    return scenario.start ? mix(digest + StateHash(*scenario.start->state).update().hash) : digest;
}

/// Reading a pipe would take its content from the command.
bool is_pipe_or_device(const Path& path) {
    std::error_code absent;
    return std::filesystem::is_other(path, absent);
}

}  // namespace

std::uint64_t digest_of_text_file(const Path& path) {
    try {
        return is_pipe_or_device(path) ? 0 : digest_of_text(read_text(path));
    } catch (const InputError&) {
        return 0;
    }
}

std::uint64_t digest_of_source(const Path& path, const SubjectFactory& factory, double timeout_s) {
    if (is_pipe_or_device(path)) return 0;
    if (is_replay(path)) return digest_of_file(path);
    const auto work = [&](std::atomic<std::int64_t>& /*progress*/) -> std::string {
        try {
            return hex(digest_of_scenario(factory.load(path)));
        } catch (const InputError&) {
            return "refused";
        }
    };
    const std::optional<std::uint64_t> digest = parse_unsigned(Child(work, timeout_s, true).finish().output, 16);
    return digest ? *digest : digest_of_text_file(path);
}

}  // namespace retick
