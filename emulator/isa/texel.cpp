#include "isa/texel.h"

#include <algorithm>
#include <cmath>

#include "isa/bits.h"

namespace gpu {
namespace {

struct Layout {
    uint32_t data_format;
    uint32_t first_gfx10_format;
    unsigned channels;
    unsigned bits;
};

constexpr std::array<Layout, 10> layouts = {{
    {1, 1, 1, 8},
    {2, 7, 1, 16},
    {3, 14, 2, 8},
    {4, 20, 1, 32},
    {5, 23, 2, 16},
    {10, 56, 4, 8},
    {11, 62, 2, 32},
    {12, 65, 4, 16},
    {13, 72, 3, 32},
    {14, 75, 4, 32},
}};

constexpr unsigned first_channel_selector = 4;

}  // namespace

TexelFormat::TexelFormat(const Wave& wave, uint32_t gfx10_format, uint32_t selectors)
    : selectors_(selectors) {
    // gfx10 counts through each layout's number formats, of which 32 bits have only the last three.
    constexpr std::array<uint32_t, 7> numbers = {0, 1, 2, 3, 4, 5, 7};
    for (const Layout& layout : layouts) {
        const uint32_t place = gfx10_format - layout.first_gfx10_format;
        if (place < (layout.bits == 8 ? 6 : layout.bits == 16 ? 7 : 3)) {
            set(wave, layout.data_format, numbers[place + (layout.bits == 32 ? 4 : 0)]);
            return;
        }
    }
    wave.unsupported("uses the texel format " + std::to_string(gfx10_format));
}

TexelFormat::TexelFormat(const Wave& wave, uint32_t data_format, uint32_t number_format,
                         uint32_t selectors)
    : selectors_(selectors) {
    set(wave, data_format, number_format);
}

void TexelFormat::set(const Wave& wave, uint32_t data_format, uint32_t number_format) {
    const auto* layout = std::ranges::find(layouts, data_format, &Layout::data_format);
    number_ = static_cast<Number>(number_format);
    const bool known =
        layout != layouts.end() &&
        (number_ == Number::uint || number_ == Number::sint ||
         (layout->bits == 32 ? number_ == Number::floating
                             : number_ == Number::unorm || number_ == Number::snorm));
    if (!known) {
        wave.unsupported("uses the data format " + std::to_string(data_format) +
                         " with the number format " + std::to_string(number_format));
    }
    channels_ = layout->channels;
    bits_ = layout->bits;
}

uint32_t TexelFormat::widen(uint32_t channel) const {
    const int32_t with_sign = signed_field(channel, bits_ - 1, 0);
    const auto largest =
        static_cast<float>(~0U >> (32 - bits_ + (number_ == Number::snorm ? 1 : 0)));
    switch (number_) {
        case Number::unorm:
            return std::bit_cast<uint32_t>(static_cast<float>(channel) / largest);
        case Number::snorm:
            return std::bit_cast<uint32_t>(
                std::max(static_cast<float>(with_sign) / largest, -1.0F));
        case Number::sint:
            return with_sign;
        default:
            return channel;
    }
}

uint32_t TexelFormat::narrow(uint32_t value) const {
    const uint32_t largest = ~0U >> (32 - bits_);
    const auto largest_signed = static_cast<int32_t>(largest / 2);
    const double number = std::isnan(std::bit_cast<float>(value)) ? 0 : std::bit_cast<float>(value);
    switch (number_) {
        case Number::unorm:
            return std::lrint(std::clamp(number, 0.0, 1.0) * largest);
        case Number::snorm:
            return std::lrint(std::clamp(number, -1.0, 1.0) * largest_signed);
        case Number::sint:
            return std::clamp(static_cast<int32_t>(value), -largest_signed - 1, largest_signed);
        default:
            return std::min(value, largest);
    }
}

std::array<uint32_t, 4> TexelFormat::read(const std::byte* texel) const {
    const bool integer = number_ == Number::uint || number_ == Number::sint;
    const uint32_t sel_1 = integer ? 1 : std::bit_cast<uint32_t>(1.0F);
    // By selector. A format without a fourth channel is opaque.
    std::array<uint32_t, 8> choices = {0, sel_1, 0, 0, 0, 0, 0, sel_1};
    for (unsigned n = 0; n < channels_; ++n) {
        uint32_t channel = 0;
        std::memcpy(&channel, texel + n * bits_ / 8, bits_ / 8);
        choices[first_channel_selector + n] = widen(channel);
    }
    std::array<uint32_t, 4> values{};
    for (unsigned n = 0; n < 4; ++n) values[n] = choices[selectors_ >> 3 * n & 7];
    return values;
}

void TexelFormat::write(const Wave& wave, std::byte* texel,
                        const std::array<uint32_t, 4>& values) const {
    for (unsigned n = 0; n < channels_; ++n) {
        if ((selectors_ >> 3 * n & 7) != first_channel_selector + n) {
            wave.unsupported("writes a texel whose channels are reordered");
        }
        const uint32_t channel = narrow(values[n]);
        std::memcpy(texel + n * bits_ / 8, &channel, bits_ / 8);
    }
}

}  // namespace gpu
