#include "harness/import/texture.hpp"

#include <cstdlib>
#include <cstring>
#include <memory>

#include "sim/engine/error.hpp"

// stb_image leaves unwritten whatever a damaged file lacks, which would then differ from run to run. So this file has a
// copy of its own, whose heap is zeroed here and whose stack is zeroed by a flag in CMakeLists.txt.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_MALLOC(size) std::calloc(1, size)
#define STBI_REALLOC(block, size) std::realloc(block, size)
#define STBI_FREE(block) std::free(block)
#define STBI_MAX_DIMENSIONS 16384
#define STBI_NO_HDR  // it would be tone-mapped by `pow`, which differs between machines
#define STBI_NO_LINEAR
#define STBI_NO_PIC
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#include <stb_image.h>

namespace retick::mesh {

Texture decode_texture(std::span<const std::byte> bytes) {
    Texture texture;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                              &texture.width, &texture.height, nullptr, STBI_rgb_alpha),
        stbi_image_free);
    if (!pixels || texture.width <= 0 || texture.height <= 0)
        throw InputError("it is not a whole PNG or JPEG image of at most 16384 pixels a side");
    texture.texels.resize(static_cast<std::size_t>(texture.width) * texture.height);
    std::memcpy(texture.texels.data(), pixels.get(), texture.texels.size() * sizeof(Rgba));
    return texture;
}

}  // namespace retick::mesh
