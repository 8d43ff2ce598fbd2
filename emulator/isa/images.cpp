// Loads and stores of single texels, in formatted buffers and in images. ROCm copies arrays with
// them. A step has the coordinates in its first three rows, and its data from `target` on, for the
// channels in its DMASK.
#include <optional>

#include "isa/address_space.h"
#include "isa/buffer.h"
#include "isa/operations.h"
#include "isa/texel.h"

namespace gpu {
namespace {

// `locate` gives a lane's address, or nothing where a load gives zero and a store is dropped.
template <bool stores, typename Locate>
void access_texels(Wave& wave, const Step& step, unsigned dmask, const TexelFormat& format,
                   Locate locate) {
    wave.prepare(Arithmetic::f32);
    for_each_lane(wave.exec(), [&](unsigned lane) {
        const std::optional<uint64_t> address = locate(lane);
        std::byte* texel =
            address ? wave.memory->host(wave, *address, format.bytes(), stores, lane) : nullptr;
        std::array<uint32_t, 4> values{};
        if (!stores && texel != nullptr) values = format.read(texel);
        unsigned row = step.target;
        for_each_lane(dmask, [&](unsigned channel) {
            if (stores) {
                values[channel] = wave.rows[row++][lane];
            } else {
                wave.rows[row++][lane] = values[channel];
            }
        });
        if (stores && texel != nullptr) format.write(wave, texel, values);
    });
}

template <bool stores>
void access_formatted_buffer(Wave& wave, const Step& step) {
    const Target target = wave.launch->target;
    const auto& address = step.get<BufferAddress>();
    const auto buffer = wave.get<Buffer>(address.srsrc);
    if (!address.idxen || buffer.stride() == 0 || buffer.swizzled() || buffer.adds_lane() ||
        (is_gfx10(target) && buffer.gfx10_range_check() > 1)) {
        wave.unsupported("uses a formatted buffer that is not a plain array");
    }
    using namespace buffer_descriptor;
    const TexelFormat format =
        is_gfx10(target)
            ? TexelFormat(wave, buffer[FORMAT_GFX10], buffer[DST_SEL])
            : TexelFormat(wave, buffer[DATA_FORMAT], buffer[NUM_FORMAT], buffer[DST_SEL]);
    const auto locate = [&](unsigned lane) -> std::optional<uint64_t> {
        const uint32_t index = wave.rows[step.rows[0]][lane];
        const uint64_t offset = uint64_t{index} * buffer.stride() + address.offset +
                                (address.offen ? wave.rows[step.rows[0] + 1][lane] : 0);
        if ((is_gfx8(target) ? offset : index) >= buffer.records()) return std::nullopt;
        return buffer.base() + address.soffset.read<uint32_t>(wave) + offset;
    };
    access_texels<stores>(wave, step, address.dmask, format, locate);
}

// An image descriptor. Only these instructions see inside a tiled image, so it is stored row by
// row.
struct Image : Fields<8> {
    enum Kind : uint8_t { line = 8, plane, volume, lines = 12, planes };

    // NOLINTBEGIN(readability-identifier-naming)
    static constexpr Field BASE_ADDRESS{39, 0}, DATA_FORMAT{57, 52}, NUM_FORMAT{61, 58};
    static constexpr Field FORMAT_GFX10{60, 52}, WIDTH{77, 64}, WIDTH_GFX10{75, 62}, HEIGHT{91, 78};
    static constexpr Field DST_SEL{107, 96}, BASE_LEVEL{111, 108}, LAST_LEVEL{115, 112};
    static constexpr Field SW_MODE{120, 116}, TYPE{127, 124};  // SW_MODE is gfx8's TILING_INDEX.
    static constexpr Field DEPTH{140, 128}, BASE_ARRAY{172, 160}, BASE_ARRAY_GFX10{156, 144};
    static constexpr Field PITCH_GFX8{154, 141}, PITCH_GFX9{156, 141}, PITCH_GFX1030{141, 128};
    // NOLINTEND(readability-identifier-naming)

    uint64_t base() const { return wide(BASE_ADDRESS) << 8; }
    uint32_t kind() const { return (*this)[TYPE]; }
    bool has_rows() const { return kind() != line && kind() != lines; }
    bool has_layers() const { return kind() != line && kind() != plane; }
    uint32_t width(Target target) const {
        return (*this)[is_gfx10(target) ? WIDTH_GFX10 : WIDTH] + 1;
    }
    uint32_t height() const { return has_rows() ? (*this)[HEIGHT] + 1 : 1; }
    uint32_t layers() const { return has_layers() ? (*this)[DEPTH] + 1 : 1; }

    bool is_plain(Target target) const {
        const bool known_kind = kind() >= line && kind() <= planes && kind() != volume + 1;
        const uint32_t first_layer = (*this)[is_gfx10(target) ? BASE_ARRAY_GFX10 : BASE_ARRAY];
        return known_kind && first_layer == 0 && (*this)[BASE_LEVEL] == 0 &&
               (*this)[LAST_LEVEL] == 0;
    }

    // In texels.
    uint32_t pitch(Target target, unsigned texel_bytes) const {
        const uint32_t tiling = (*this)[SW_MODE];
        const bool linear = is_gfx8(target) ? tiling == 8 || tiling == 31 : tiling == 0;
        if (!linear) return width(target);
        if (!is_gfx10(target)) return (*this)[is_gfx8(target) ? PITCH_GFX8 : PITCH_GFX9] + 1;
        if (target == Target::gfx1030 && !has_layers() && (*this)[PITCH_GFX1030] != 0) {
            return (*this)[PITCH_GFX1030] + 1;
        }
        return (width(target) * texel_bytes + 255) / 256 * 256 / texel_bytes;
    }
};

template <bool stores>
void access_image(Wave& wave, const Step& step) {
    const Target target = wave.launch->target;
    const auto [srsrc, dmask] = step.get<ImageAddress>();
    const auto image = wave.get<Image>(srsrc);
    if (!image.is_plain(target)) {
        wave.unsupported("uses an image with faces, samples or levels, or a part of an array");
    }
    const TexelFormat format =
        is_gfx10(target) ? TexelFormat(wave, image[Image::FORMAT_GFX10], image[Image::DST_SEL])
                         : TexelFormat(wave, image[Image::DATA_FORMAT], image[Image::NUM_FORMAT],
                                       image[Image::DST_SEL]);
    const uint64_t pitch = image.pitch(target, format.bytes());
    access_texels<stores>(wave, step, dmask, format, [&](unsigned lane) -> std::optional<uint64_t> {
        const auto coordinate = [&](unsigned n) { return wave.rows[step.rows[n]][lane]; };
        const uint32_t x = coordinate(0);
        const uint32_t y = image.has_rows() ? coordinate(1) : 0;
        const uint64_t layer = image.has_layers() ? coordinate(image.has_rows() ? 2 : 1) : 0;
        if (x >= image.width(target) || y >= image.height() || layer >= image.layers())
            return std::nullopt;
        return image.base() + ((layer * image.height() + y) * pitch + x) * format.bytes();
    });
}

}  // namespace

void add_images(Operations& table) {
    table.add("buffer_load_format_", "x xy xyz xyzw", "",
              {.run = access_formatted_buffer<false>, .traits = formatted});
    table.add("buffer_store_format_", "x xy xyz xyzw", "",
              {.run = access_formatted_buffer<true>, .traits = formatted});
    table.add("image_load", {.run = access_image<false>});
    table.add("image_store", {.run = access_image<true>});
}

}  // namespace gpu
