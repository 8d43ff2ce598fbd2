#include "driver/forks.h"

#include <atomic>
#include <csignal>

namespace gpu {
namespace {

std::atomic<const Memory*> inherited_memory = nullptr;
struct sigaction programs_crash_action;

// The runtime writes to queues and arguments without a call that could be refused.
void explain_crash(int number, siginfo_t* info, void* /*context*/) {
    const Memory* memory = inherited_memory;
    const bool is_access = info->si_code > 0;
    if (is_access && memory != nullptr &&
        memory->was_mapped_at_fork(reinterpret_cast<uint64_t>(info->si_addr))) {
        refuse_inherited_gpu();
    }
    // The access is made again on return, and then the program's own action takes it.
    sigaction(SIGSEGV, &programs_crash_action, nullptr);
    if (!is_access) raise(number);
}

}  // namespace

void note_inherited_gpu(const Memory& parents_memory) {
    inherited_memory = &parents_memory;
    struct sigaction action{};
    action.sa_sigaction = explain_crash;
    action.sa_flags = SA_SIGINFO;
    struct sigaction previous{};
    sigaction(SIGSEGV, &action, &previous);
    if (previous.sa_sigaction != explain_crash) programs_crash_action = previous;
}

void note_own_gpu() { inherited_memory = nullptr; }

bool has_inherited_gpu() { return inherited_memory != nullptr; }

void refuse_inherited_gpu() {
    if (!has_inherited_gpu()) return;
    stop(Verdict::failed,
         "a forked process used the GPU that its parent had opened, which Linux's driver does not "
         "allow either. Fork before the GPU's first use, or start processes afresh, as "
         "multiprocessing.set_start_method(\"spawn\") does");
}

}  // namespace gpu
