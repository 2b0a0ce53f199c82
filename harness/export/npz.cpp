#include "harness/export/npz.hpp"

#include <fmt/core.h>
#include <minizip/zip.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "harness/io/draft.hpp"
#include "harness/io/encoding.hpp"

namespace retick {
namespace {

constexpr std::size_t pending_bytes_max = std::size_t{256} << 10;

std::string npy_header(const NpzArray& array) {
    constexpr std::string_view start("\x93NUMPY\x01\x00", 8);
    constexpr std::size_t alignment = 64;
    std::string shape;
    for (const std::int64_t length : array.shape) shape += fmt::format("{},", length);
    std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", array.type, shape);
    const std::size_t used = start.size() + 2 + text.size() + 1;
    text += std::string((alignment - used % alignment) % alignment, ' ') + '\n';
    return std::string(start) + static_cast<char>(text.size() & 0xff) + static_cast<char>(text.size() >> 8) + text;
}

/// Whether it may reach the 4 GiB at which a zip's entry needs 64-bit sizes.
bool is_huge(const NpzArray& array) {
    std::int64_t bytes = array.type.back() - '0';
    for (const std::int64_t length : array.shape) bytes *= length;
    return bytes >= std::int64_t{1} << 31;
}

}  // namespace

NpzFile::NpzFile(const Path& path)
    : path_(path), file_(path), zip_(zipOpen64(file_.draft().c_str(), APPEND_STATUS_CREATE)) {
    require(zip_ != nullptr);
}

NpzFile::~NpzFile() {
    if (zip_ != nullptr) zipClose(zip_, nullptr);
}

void NpzFile::require(bool succeeded) const {
    if (!succeeded) fail_to_write(path_);
}

void NpzFile::begin(NpzArray array) {
    constexpr std::size_t entry_name_bytes_max = 1000;
    constexpr uLong name_is_utf8 = 1 << 11;
    flush();
    if (!arrays_.empty()) require(zipCloseFileInZip(zip_) == ZIP_OK);
    array.name = repaired_utf8(std::string_view(array.name).substr(0, entry_name_bytes_max));
    std::ranges::replace_if(
        array.name, [](unsigned char letter) { return letter < ' ' || letter == '/' || letter == '\\'; }, '_');
    while (!names_.insert(array.name).second) array.name += '_';

    zip_fileinfo info{};
    info.tmz_date.tm_year = 1980;  // the earliest that a zip has
    info.tmz_date.tm_mday = 1;
    require(zipOpenNewFileInZip4_64(zip_, (array.name + ".npy").c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                    Z_DEFLATED, Z_BEST_SPEED, 0, -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, nullptr,
                                    0, 0, name_is_utf8, is_huge(array) ? 1 : 0) == ZIP_OK);
    const std::string header = npy_header(array);
    arrays_.push_back(std::move(array));
    write(std::as_bytes(std::span(header)));
}

void NpzFile::write(std::span<const std::byte> elements) {
    while (!elements.empty()) {
        const auto piece = elements.first(std::min(elements.size(), pending_bytes_max));
        pending_.insert(pending_.end(), piece.begin(), piece.end());
        elements = elements.subspan(piece.size());
        if (pending_.size() >= pending_bytes_max) flush();
    }
}

void NpzFile::flush() {
    if (pending_.empty()) return;
    require(zipWriteInFileInZip(zip_, pending_.data(), static_cast<unsigned>(pending_.size())) == ZIP_OK);
    pending_.clear();
}

std::vector<NpzArray> NpzFile::commit() {
    flush();
    require(zipClose(std::exchange(zip_, nullptr), nullptr) == ZIP_OK);
    file_.commit();
    return std::move(arrays_);
}

double to_double(Decimal number) {
    const std::string text = number.to_string();
    double nearest = 0;
    std::from_chars(text.data(), text.data() + text.size(), nearest);
    return nearest;
}

}  // namespace retick
