// Small operations on bits that the instructions share.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

namespace gpu {

template <typename T>
constexpr unsigned bit_count = 8 * sizeof(T);

// Bits `high` down to `low`, as AMD's manuals number them.
constexpr uint32_t field(uint32_t word, unsigned high, unsigned low) {
    return word << (31 - high) >> (31 - high + low);
}

constexpr int32_t signed_field(uint32_t word, unsigned high, unsigned low) {
    return static_cast<int32_t>(word << (31 - high)) >> (31 - high + low);
}

constexpr bool bit(uint64_t word, unsigned index) { return (word >> index & 1) != 0; }

// Bits `high` down to `low` of an instruction or a descriptor, counted through all its words.
struct Field {
    unsigned high;
    unsigned low;

    constexpr unsigned width() const { return high - low + 1; }
};

// A field of one bit.
struct Flag {
    unsigned position;
};

// Words that are read field by field.
template <size_t count>
struct Fields {
    std::array<uint32_t, count> words;

    // The field may run into the next word.
    constexpr uint64_t wide(Field field) const {
        const size_t first = field.low / 32;
        const uint64_t next = first + 1 < count ? words[first + 1] : 0;
        return (words[first] | next << 32) >> field.low % 32 & ~uint64_t{0} >> (64 - field.width());
    }
    constexpr uint32_t operator[](Field field) const { return static_cast<uint32_t>(wide(field)); }
    constexpr bool operator[](Flag flag) const {
        return bit(words[flag.position / 32], flag.position % 32);
    }
    constexpr int32_t with_sign(Field field) const {
        return signed_field((*this)[field], field.width() - 1, 0);
    }
};

constexpr size_t round_up(size_t size, size_t granule) {
    return (size + granule - 1) / granule * granule;
}

// `width` bits from `offset` on, with their sign if T has one.
template <typename T>
constexpr T extract_bits(T value, unsigned offset, unsigned width) {
    const unsigned unused = bit_count<T> - std::clamp(width, 1U, bit_count<T>);
    const T bits = static_cast<T>(value >> offset << unused) >> unused;
    return width == 0 ? 0 : bits;
}

template <typename T>
constexpr T reverse_bits(T value) {
    T mask = ~T{0};
    for (unsigned width = bit_count<T> / 2; width > 0; width /= 2) {
        mask ^= mask << width;
        value = (value >> width & mask) | (value << width & ~mask);
    }
    return value;
}

// These three count from one end to the first such bit, and give -1 where there is none.
template <typename T>
constexpr int32_t lowest_one(T value) {
    return value == 0 ? -1 : std::countr_zero(value);
}

template <typename T>
constexpr int32_t highest_one(T value) {
    return value == 0 ? -1 : std::countl_zero(value);
}

template <typename T>
constexpr int32_t highest_unlike_sign(T value) {
    return highest_one(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value));
}

template <typename T, typename Wider>
constexpr T saturate(Wider value) {
    return static_cast<T>(
        std::clamp<Wider>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <typename Visit>
void for_each_lane(uint64_t lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

std::string hex(uint64_t value);

}  // namespace gpu
