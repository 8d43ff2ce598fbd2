// The scalar unit's loads and stores.
#include "isa/address_space.h"
#include "isa/buffer.h"
#include "isa/operations.h"
#include "isa/watch.h"

namespace gpu {
namespace {

template <unsigned dwords>
constexpr Transfer size_in_dwords = {.bytes = 4 * dwords};

template <unsigned dwords, bool stores>
void move(Wave& wave, uint64_t address, unsigned first_sgpr) {
    std::byte* host =
        wave.memory->host(wave, address & ~uint64_t{3}, 4 * dwords, stores, whole_wave);
    if (stores) {
        std::memcpy(host, &wave.sgprs[first_sgpr], size_t{4} * dwords);
    } else {
        if (wave.ordering != nullptr || may_meet_stale_lines(wave)) [[unlikely]] {
            watch_scalar_load(wave, address & ~uint64_t{3}, host, size_in_dwords<dwords>);
        }
        std::memcpy(&wave.sgprs[first_sgpr], host, size_t{4} * dwords);
    }
}

uint64_t offset(const Wave& wave, const SmemAddress& address) {
    return address.soffset.read<uint32_t>(wave) + int64_t{address.offset};
}

template <unsigned dwords, bool stores>
void access_address(Wave& wave, const Step& step) {
    const auto& address = step.get<SmemAddress>();
    wave.hints = address.hints;
    move<dwords, stores>(wave, wave.get<uint64_t>(address.sbase) + offset(wave, address),
                         step.target);
}

template <unsigned dwords, bool stores>
void access_buffer(Wave& wave, const Step& step) {
    const auto& address = step.get<SmemAddress>();
    const auto buffer = wave.get<Buffer>(address.sbase);
    wave.hints = address.hints | (buffer.gfx8_is_nonvolatile() ? hint::nonvolatile : 0);
    const uint32_t record = is_gfx8(wave.launch->target) ? 1 : std::max(buffer.stride(), 1U);
    const uint64_t first = offset(wave, address) & ~uint64_t{3};
    for (unsigned n = 0; n < dwords; ++n) {
        const uint64_t place = first + uint64_t{4} * n;
        if (place < uint64_t{buffer.records()} * record) {
            move<1, stores>(wave, buffer.base() + place, step.target + n);
        } else if (!stores) {
            wave.sgprs[step.target + n] = 0;
        }
    }
}

template <unsigned dwords>
void add_width(Operations& table, std::string_view width) {
    const auto add = [&](std::string_view name, Handler run) {
        table.add("s_", name, width, {.run = run, .transfer = &size_in_dwords<dwords>});
    };
    add("load", access_address<dwords, false>);
    add("store", access_address<dwords, true>);
    add("buffer_load", access_buffer<dwords, false>);
    add("buffer_store", access_buffer<dwords, true>);
}

}  // namespace

void add_scalar_memory(Operations& table) {
    add_width<1>(table, "_dword");
    add_width<2>(table, "_dwordx2");
    add_width<4>(table, "_dwordx4");
    add_width<8>(table, "_dwordx8");
    add_width<16>(table, "_dwordx16");
}

}  // namespace gpu
