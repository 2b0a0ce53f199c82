#include "harness/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "harness/import/vox.hpp"
#include "sim/data/text.hpp"

namespace retick {
namespace {

struct ModelReader {
    /// In lower case.
    std::string_view extension;
    terrain::Model (*read)(const Path& file, const Value& arguments);
};

constexpr std::array model_readers{
    ModelReader{".vox", [](const Path& file, const Value&) { return read_vox(read_file(file)); }},
    ModelReader{voxels_extension,
                [](const Path& file, const Value&) { return terrain::decode_model(read_file(file)); }},
};

terrain::Model read_model(const Path& file, const Value& arguments) {
    const std::string extension = lower_case(file.extension().string());
    std::vector<std::string> known;
    for (const ModelReader& reader : model_readers) {
        if (reader.extension == extension) return reader.read(file, arguments);
        known.emplace_back(reader.extension);
    }
    throw InputError(
        fmt::format("this kind of file cannot be imported; use one whose name ends in {}", join(known, " or ")));
}

}  // namespace

Bytes import_file(std::string_view format, const Path& file, const Value& arguments) {
    if (format == "text") {
        const std::string text = read_text(file);
        const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
        return {bytes.begin(), bytes.end()};
    }
    RETICK_ASSERT(format == "voxels", fmt::format("no importer makes the format \"{}\"", format));
    try {
        return terrain::encode_model(read_model(file, arguments));
    } catch (const InputError& error) {
        throw InputError(error.what(), Origin(file.string()));
    }
}

std::string_view extension_of_import(const Bytes& content) {
    try {
        terrain::decode_model(content);
        return voxels_extension;
    } catch (const InputError&) {
        return ".txt";
    }
}

}  // namespace retick
