#pragma once

#include <map>

#include "harness/import/gltf_property.hpp"
#include "harness/import/mesh.hpp"

namespace retick::mesh {

/// A glTF's JSON and the bytes that it names. A buffer is loaded when it is first needed. All calls throw InputError.
class GltfFile {
public:
    /// `bytes` are JSON or GLB, and must outlive this. Refuses other versions, and required extensions that we lack.
    GltfFile(std::span<const std::byte> bytes, const Context& context);

    const Property& root() const { return root_; }
    const Context& context() const { return *context_; }

    /// The bytes of the buffer view with this index.
    std::span<const std::byte> view(const Property& index);

    /// What a data URI holds, or the file that a relative one names; nothing if there is no such file.
    std::optional<Bytes> fetch(const Property& uri) const;

private:
    std::span<const std::byte> buffer(const Property& index);

    const Context* context_;
    /// GLB's binary chunk. It comes before `root_`, as it is found while that is made.
    std::optional<std::span<const std::byte>> binary_;
    Property root_;
    std::map<std::size_t, Bytes> buffers_;
};

/// A URI with each escape, such as "%20", turned into its byte. "+" is itself.
std::string percent_decoded(std::string_view text);

/// An unsigned integer of up to four bytes, lowest first.
std::uint32_t little_endian(std::span<const std::byte> bytes);

}  // namespace retick::mesh
