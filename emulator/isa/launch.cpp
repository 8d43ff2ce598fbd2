// Shares a launch's work-groups between the queue's own thread and a pool of helpers.
#include "isa/launch.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "isa/count_report.h"
#include "isa/log_file.h"
#include "isa/settings.h"
#include "isa/worker.h"

namespace gpu {
namespace {

// Waking a helper costs about as much as this many instructions.
constexpr uint64_t worth_sharing = 4000;

std::atomic<uint64_t> code_generation = 0;
std::atomic<uint32_t> launches = 0;

// What a queue's thread knows of a kernel.
struct KnownKernel {
    uint64_t workgroup_cost = worth_sharing;
    Rules rules;
    std::string name;                       // Only while counting is on.
    std::string identity;                   // Only while launches are listed.
    uint64_t code_generation = UINT64_MAX;  // For which those three were found.
};

class Pool {
  public:
    Pool() {
        for (unsigned n = 1; n < thread_count(); ++n) std::thread([this] { help(); }).detach();
    }

    void share(Job& job, Worker& own) {
        std::unique_lock lock(mutex_);
        const auto offer = offers_.emplace(offers_.end(), &job);
        lock.unlock();
        offered_.notify_all();
        own.work_on(job);
        // A helper is at most one work-group behind, which is seldom worth a sleep.
        for (int tries = 0; tries < 2000 && offer->helpers > 0; ++tries) _mm_pause();
        lock.lock();
        left_.wait(lock, [&] { return offer->helpers == 0; });
        offers_.erase(offer);
    }

  private:
    struct Offer {
        explicit Offer(Job* job) : job(job) {}
        Job* job;
        std::atomic<unsigned> helpers = 0;
    };

    [[noreturn]] void help() {
        Worker worker;
        std::unique_lock lock(mutex_);
        for (;;) {
            const auto offer = std::ranges::find_if(
                offers_, [](const Offer& open) { return open.job->has_work(); });
            if (offer == offers_.end()) {
                offered_.wait(lock);
                continue;
            }
            ++offer->helpers;
            lock.unlock();
            worker.work_on(*offer->job);
            lock.lock();
            if (--offer->helpers == 0) left_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable offered_;
    std::condition_variable left_;
    std::list<Offer> offers_;
};

uint64_t count_workgroups(const Launch& launch) {
    constexpr uint64_t largest_workgroup = 1024;
    uint64_t workgroups = 1;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
        const uint64_t size = launch.workgroup[axis];
        items *= size;
        if (items == 0 || items > largest_workgroup) {
            stop(Verdict::failed, "kernel " + kernel_name(launch.kernel_object) +
                                      " was launched with a work-group that is empty or too large");
        }
        workgroups *= (launch.grid[axis] + size - 1) / size;
    }
    return workgroups;
}

}  // namespace

void run(const Launch& launch) {
    // Never destroyed: its threads outlive the program's exit handlers.
    static Pool* const pool = new Pool;
    thread_local Worker worker;
    thread_local std::unordered_map<uint64_t, KnownKernel> kernels;

    Job job = {launch, Descriptor::of(launch), count_workgroups(launch), code_generation,
               ++launches};
    if (job.workgroups == 0) return;
    KnownKernel& kernel = kernels[launch.kernel_object];
    if (kernel.code_generation != job.code_generation) {
        kernel.rules = Rules::of(launch);
        if (is_counting()) kernel.name = kernel_name(launch.kernel_object);
        if (!launches_path().empty()) kernel.identity = kernel_identity(launch.kernel_object);
        kernel.code_generation = job.code_generation;
    }
    if (is_counting()) job.workgroups = workgroups_to_run(kernel.name, job.workgroups);
    job.rules = kernel.rules;
    job.descriptor.check_fit(launch, job.rules);
    if (job.rules.has(Rule::global_race)) {
        thread_local GlobalHistory history;
        job.history = &history;
    }

    uint64_t& cost = kernel.workgroup_cost;
    if (thread_count() > 1 && cost * (job.workgroups - 1) >= worth_sharing) {
        // Neighbours touch the same cache lines, so short work-groups are handed out in runs.
        job.run_length = std::min(worth_sharing / std::max<uint64_t>(cost, 1),
                                  job.workgroups / thread_count() / 16) +
                         1;
        pool->share(job, worker);
    } else {
        worker.work_on(job);
    }
    cost = job.instructions / job.workgroups;
    if (is_counting()) report_counts(job, kernel.name);
    if (!kernel.identity.empty()) append_line(launches_path(), "launches", kernel.identity);
}

void forget_code() { ++code_generation; }

}  // namespace gpu
