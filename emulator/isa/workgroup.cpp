#include "isa/workgroup.h"

#include <numeric>

#include "isa/machine.h"
#include "isa/settings.h"

namespace gpu {
namespace {

// In instructions. A wave's turn is short enough that it cannot starve one that it waits for.
constexpr uint64_t turn = 1 << 14;
constexpr uint64_t slice = 1 << 20;
constexpr uint64_t suspiciously_long = 1 << 24;
constexpr uint64_t sleep_cost = 64;

constexpr size_t lds_granule = 512;
constexpr size_t lds_slack = 32;  // A vector load may reach beyond the last dword that it needs.
constexpr size_t scratch_granule = 1024;

// `count` is a multiple of a row's length.
void fill_with_poison(uint32_t* words, size_t count) {
    for (size_t first = 0; first < count; first += max_lanes) {
        std::fill_n(words + first, max_lanes, poison);
    }
}

// SplitMix64.
uint64_t next_random(uint64_t& state) {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

}  // namespace

void Workgroup::lay_out(const std::array<uint32_t, 3>& shape, unsigned wave_size) {
    const std::array<uint32_t, 4> layout = {shape[0], shape[1], shape[2], wave_size};
    if (layout == layout_) return;
    layout_ = layout;
    const unsigned items = shape[0] * shape[1] * shape[2];
    wave_count_ = (items + wave_size - 1) / wave_size;
    while (waves_.size() < wave_count_) waves_.push_back(std::make_unique<Wave>());
    ids_.assign(wave_count_, {});
    unsigned item = 0;
    for (uint32_t z = 0; z < shape[2]; ++z) {
        for (uint32_t y = 0; y < shape[1]; ++y) {
            for (uint32_t x = 0; x < shape[0]; ++x, ++item) {
                auto& ids = ids_[item >> std::countr_zero(wave_size)];
                const unsigned lane = item & (wave_size - 1);
                ids[0][lane] = x;
                ids[1][lane] = y;
                ids[2][lane] = z;
            }
        }
    }
}

void Workgroup::start(const Job& job, AddressSpace& memory, Counts& counts, uint64_t number) {
    const Launch& launch = job.launch;
    const Descriptor& descriptor = job.descriptor;
    uint64_t rest = number;
    std::array<uint32_t, 3> id{};
    std::array<uint32_t, 3> shape{};
    for (unsigned axis = 0; axis < 3; ++axis) {
        const uint32_t count = (launch.grid[axis] - 1) / launch.workgroup[axis] + 1;
        id[axis] = rest % count;
        rest /= count;
        shape[axis] =
            std::min(launch.workgroup[axis], launch.grid[axis] - id[axis] * launch.workgroup[axis]);
    }
    const unsigned wave_size = descriptor.wave_size(launch.target);
    lay_out(shape, wave_size);
    lds_size_ = round_up(launch.group_segment_size, lds_granule);
    scratch_size_ = round_up(size_t{launch.private_segment_size} * wave_size, scratch_granule);
    lds_.resize(std::max(lds_.size(), (lds_size_ + lds_slack) / 4));
    scratch_.resize(std::max(scratch_.size(), scratch_size_ * wave_count_ / 4));
    fill_with_poison(lds_.data(), lds_size_ / 4);
    ordering_ = {.workgroup = static_cast<uint32_t>(number)};
    counter_ = {&counts};
    checks_lds_ = job.rules.has(Rule::lds_race) && wave_count_ > 1 && lds_size_ > 0;
    if (checks_lds_) lds_history_.start(wave_count_, lds_size_);

    const unsigned items = shape[0] * shape[1] * shape[2];
    const unsigned compute_unit = number % compute_units();
    for (unsigned index = 0; index < wave_count_; ++index) {
        Wave& wave = *waves_[index];
        if (wave.launch_serial != job.serial) join(wave, index, job, memory);
        wave.lds = {reinterpret_cast<std::byte*>(lds_.data()), lds_size_};
        wave.scratch = {reinterpret_cast<std::byte*>(scratch_.data()) + index * scratch_size_,
                        scratch_size_};
        wave.lds_history = checks_lds_ ? &lds_history_ : nullptr;
        wave.compute_unit = compute_unit;
        const unsigned active = std::min(wave_size, items - index * wave_size);
        wave.set(sgpr::exec, ~uint64_t{0} >> (max_lanes - active));
        std::copy_n(ids_[index].begin(), descriptor.workitem_ids(), wave.rows.begin());
        wave.workgroup_id = id;
        wave.workgroup_shape = shape;
        descriptor.start(wave, wave_count_);
    }
    random_ = order_seed() * 0xd1342543de82ef95 + number * 0x2545f4914f6cdd1d;
    shuffle_order();
    instructions_ = 0;
    slept_ = false;
    ended_ = false;
}

// Readies a wave for its first work-group of a launch. In later ones its VGPRs and its scratch
// memory hold what the one before left, as on a card.
void Workgroup::join(Wave& wave, unsigned index, const Job& job, AddressSpace& memory) {
    const Target target = job.launch.target;
    wave.size = job.descriptor.wave_size(target);
    wave.all_lanes = ~uint64_t{0} >> (max_lanes - wave.size);
    wave.memory = &memory;
    wave.launch = &job.launch;
    wave.launch_serial = job.serial;
    wave.index = index;
    wave.rules = job.rules;
    wave.ordering = checks_races() ? &ordering_ : nullptr;
    wave.global_history = job.history;
    wave.counter = is_counting() ? &counter_ : nullptr;
    wave.spans_two_units = job.descriptor.spans_two_units(target);
    wave.registers = job.descriptor.registers(target);
    for (unsigned n = 0; n < wave.registers.vgprs; ++n) wave.rows[n].fill(poison);
    fill_with_poison(scratch_.data() + index * scratch_size_ / 4, scratch_size_ / 4);
}

void Workgroup::shuffle_order() {
    order_.resize(wave_count_);
    for (size_t n = 0; n < wave_count_; ++n) {
        const size_t other = (next_random(random_) >> 32) * (n + 1) >> 32;
        order_[n] = order_[other];
        order_[other] = n;
    }
}

void Workgroup::pass_barrier() {
    for (size_t index = 0; index < wave_count_; ++index) {
        if (waves_[index]->state == State::at_barrier) waves_[index]->state = State::running;
    }
    ordering_.pass_barrier();
    if (checks_lds_) lds_history_.pass_barrier();
    shuffle_order();
}

void Workgroup::run_slice(Code& code) {
    const std::span waves(waves_.data(), wave_count_);
    const uint64_t slice_end = instructions_ + slice;
    slept_ = false;
    while (instructions_ < slice_end && !slept_) {
        size_t at_barrier = 0;
        size_t ended = 0;
        for (const unsigned index : order_) {
            const auto& wave = waves[index];
            if (wave->state == State::running) {
                if (checks_lds_) lds_history_.turn_to(index);
                instructions_ += code.run(*wave, turn);
            }
            if (wave->state == State::sleeping) {
                wave->state = State::running;
                instructions_ += sleep_cost;
                slept_ = true;
            }
            at_barrier += wave->state == State::at_barrier ? 1 : 0;
            ended += wave->state == State::ended ? 1 : 0;
        }
        ended_ = ended == waves.size();
        if (ended_) return;
        if (instructions_ > step_limit()) {
            const Wave& wave =
                **std::ranges::min_element(waves, {}, [](const auto& any) { return any->state; });
            stop_at(
                wave, wave.pc,
                {Verdict::failed, "is in an endless loop: one work-group has run more than " +
                                      std::to_string(step_limit()) +
                                      " instructions (ROCMBUILD_EMULATE_STEPS raises the limit)"});
        }
        if (at_barrier + ended == waves.size()) {
            pass_barrier();
        } else {
            // Waves that still run may be waiting, and as a rule for those before them.
            std::iota(order_.begin(), order_.end(), 0);
        }
    }
}

bool Workgroup::may_be_waiting() const { return slept_ || instructions_ > suspiciously_long; }

}  // namespace gpu
