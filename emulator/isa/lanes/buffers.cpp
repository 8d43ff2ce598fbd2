// Addresses in a buffer. Out of range, a load gives zero and a store is dropped, dword by dword.
#include "isa/buffer.h"
#include "isa/lanes/addressing.h"

namespace gpu::LANES {
namespace {

struct Access {
    Wave& wave;
    Buffer buffer;
    uint32_t scalar_offset;
    uint64_t lanes;

    void transfer(const Transfer& transfer, const Row& offsets, uint64_t inside,
                  const Data& data) const {
        transfer_from(wave, transfer, buffer.base() + scalar_offset, offsets, lanes & inside, data);
        return_zero(transfer, lanes & ~inside, data);
    }

    // The lanes in which `bytes` bytes lie within a buffer whose size is given in bytes.
    uint64_t within_bytes(const Row& offsets, uint32_t bytes) const {
        // Before gfx10 only the first byte counts.
        const uint32_t needed = is_gfx10(wave.launch->target) ? bytes : (bytes - 1) / 4 * 4 + 1;
        const int64_t last = int64_t{buffer.records()} - scalar_offset - needed;
        if (last < 0) return 0;
        return lanes_where(
            [&](size_t lane) { return offsets[lane] <= static_cast<uint32_t>(last); });
    }
};

void access_raw(const Access& access, const Transfer& whole, const Row& offsets, const Data& data) {
    const bool checked =
        !is_gfx10(access.wave.launch->target) || access.buffer.gfx10_range_check() == 3;
    const uint64_t any = access.buffer.records() == 0 ? 0 : ~uint64_t{0};
    const uint64_t inside = checked ? access.within_bytes(offsets, whole.bytes) : any;
    const uint64_t begins_inside = checked ? access.within_bytes(offsets, 4) : any;
    if (whole.by_dword == nullptr || (access.lanes & begins_inside & ~inside) == 0) {
        return access.transfer(whole, offsets, inside, data);
    }
    for_each_dword(whole, data, [&](const Transfer& part, uint32_t skipped, const Data& rows) {
        Row moved = offsets;
        for (uint32_t& offset : moved) offset += skipped;
        access.transfer(part, moved, access.within_bytes(offsets, skipped + 4), rows);
    });
}

// Scratch memory, as the kernel's launch described it. It has no range check.
void access_swizzled(const Access& access, const Transfer& whole, const Row& offsets,
                     const Data& data) {
    const uint32_t lanes_in_turn = access.buffer.index_stride();
    for_each_dword(whole, data, [&](const Transfer& part, uint32_t skipped, const Data& rows) {
        Row places;
        for (uint32_t lane = 0; lane < max_lanes; ++lane) {
            const uint32_t offset = offsets[lane] + skipped;
            places[lane] = (offset & ~3U) * lanes_in_turn + 4 * lane + (offset & 3);
        }
        // The stack pointer is added in 32 bits, so that an offset may be negative.
        for (uint32_t& place : places) place += access.scalar_offset;
        transfer_from(access.wave, part, access.buffer.base(), places, access.lanes, rows);
    });
}

// An array of records, with an index for each lane.
void access_records(const Access& access, const Transfer& whole, const Row& indexes,
                    const Row& offsets, const Data& data) {
    const Buffer& buffer = access.buffer;
    Row places;
    for (size_t lane = 0; lane < max_lanes; ++lane) {
        places[lane] = indexes[lane] * buffer.stride() + offsets[lane];
    }
    const Target target = access.wave.launch->target;
    if (is_gfx8(target) ||
        (is_gfx10(target) ? buffer.gfx10_range_check() >= 2 : buffer.stride() == 0)) {
        return access_raw(access, whole, places, data);
    }
    const bool checks_offset = is_gfx10(target) && buffer.gfx10_range_check() == 0;
    const uint64_t inside = lanes_where([&](size_t lane) {
        return indexes[lane] < buffer.records() &&
               (!checks_offset || offsets[lane] < buffer.stride());
    });
    access.transfer(whole, places, inside, data);
}

}  // namespace

void access_buffer(Wave& wave, const Step& step) {
    const auto& address = step.get<BufferAddress>();
    const Access access = {wave, wave.get<Buffer>(address.srsrc),
                           address.soffset.read<uint32_t>(wave), wave.exec()};
    const Buffer& buffer = access.buffer;
    wave.hints = address.hints | (buffer.gfx8_is_nonvolatile() ? hint::nonvolatile : 0);
    const uint32_t used_bits = address.offen ? ~0U : 0;
    Row offsets = wave.rows[step.rows[0] + (address.idxen ? 1 : 0)];
    for (uint32_t& offset : offsets) offset = (offset & used_bits) + address.offset;

    if (buffer.swizzled() || buffer.adds_lane()) {
        if (!buffer.swizzled() || !buffer.adds_lane() || address.idxen ||
            buffer.index_stride() != wave.size ||
            (is_gfx8(wave.launch->target) && buffer.gfx8_element_size() != 4)) {
            wave.unsupported("uses a swizzled buffer that is not laid out as scratch memory");
        }
        access_swizzled(access, *step.transfer, offsets, step.data(wave));
    } else if (address.idxen) {
        access_records(access, *step.transfer, wave.rows[step.rows[0]], offsets, step.data(wave));
    } else if (is_gfx10(wave.launch->target) && buffer.gfx10_range_check() < 2) {
        access_records(access, *step.transfer, Row{}, offsets, step.data(wave));
    } else {
        access_raw(access, *step.transfer, offsets, step.data(wave));
    }
}

}  // namespace gpu::LANES
