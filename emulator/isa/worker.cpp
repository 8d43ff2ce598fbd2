#include "isa/worker.h"

#include <thread>

#include "isa/settings.h"

namespace gpu {
namespace {

// As many as a card holds at once, so that work-groups that wait for each other can finish.
constexpr size_t most_resident_per_unit = 40;

}  // namespace

bool Worker::admit(Job& job) {
    if (resident_.size() >= most_resident_per_unit * compute_units()) return false;
    if (next_ >= end_ && job.has_work()) {
        next_ = job.next_workgroup.fetch_add(job.run_length, std::memory_order_relaxed);
        end_ = std::min(next_ + job.run_length, job.workgroups);
    }
    if (next_ >= end_) return false;
    if (spare_.empty()) spare_.push_back(std::make_unique<Workgroup>());
    resident_.push_back(std::move(spare_.back()));
    spare_.pop_back();
    resident_.back()->start(job, memory_, counts_, job.number_in_grid(next_++));
    return true;
}

void Worker::work_on(Job& job) {
    if (code_generation_ != job.code_generation) code_.clear();
    code_generation_ = job.code_generation;
    Code& code = code_[job.launch.kernel_object];
    memory_.forget();
    const uint32_t host_mxcsr = _mm_getcsr();
    uint64_t instructions = 0;

    // Returns whether the work-group has ended.
    const auto run_slice = [&](size_t index) {
        Workgroup& workgroup = *resident_[index];
        workgroup.run_slice(code);
        if (!workgroup.has_ended()) return false;
        instructions += workgroup.instructions();
        counts_.add_workgroup(workgroup.load());
        spare_.push_back(std::move(resident_[index]));
        resident_.erase(resident_.begin() + static_cast<ptrdiff_t>(index));
        return true;
    };

    // One work-group at a time is fastest. Others get turns only while the oldest may be waiting
    // for them, and it keeps every second turn, so that an endless loop still ends the run soon.
    for (size_t other = 0; !resident_.empty() || admit(job);) {
        if (run_slice(0) || !resident_[0]->may_be_waiting()) continue;
        if (!admit(job)) std::this_thread::yield();
        if (resident_.size() > 1) run_slice(1 + other++ % (resident_.size() - 1));
    }
    spare_.resize(std::min<size_t>(spare_.size(), 1));
    job.instructions += instructions;
    _mm_setcsr(host_mxcsr);
    if (is_counting()) {
        counts_.take(code.counts);
        const std::scoped_lock lock(job.counts_mutex);
        job.counts.merge(std::exchange(counts_, {}));
    }
}

}  // namespace gpu
