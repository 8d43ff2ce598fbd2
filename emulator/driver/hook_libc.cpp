// Takes the place of the C library's functions that open, list or look at a path, and of ioctl.
// Their declarations differ between C libraries, so each has its own name here and a label.

#include <dlfcn.h>
#include <fcntl.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <exception>
#include <string>

#include "driver/device.h"
#include "driver/exported.h"
#include "driver/ioctls.h"
#include "driver/paths.h"

namespace {

// The function that this library hides. It may be called before any constructor has run.
class Original {
  public:
    constexpr explicit Original(const char* name) : name_(name) {}

    template <typename Result, typename... Arguments>
    Result call(Arguments... arguments) {
        return reinterpret_cast<Result (*)(Arguments...)>(address())(arguments...);
    }

  private:
    void* address() {
        void* found = address_.load(std::memory_order_relaxed);
        if (found != nullptr) return found;
        found = dlsym(RTLD_NEXT, name_);
        // From glibc 2.33 on, __xstat and the like exist only under their old versions.
        if (found == nullptr) found = dlvsym(RTLD_NEXT, name_, "GLIBC_2.2.5");
        if (found == nullptr) found = dlvsym(RTLD_NEXT, name_, "GLIBC_2.4");
        if (found == nullptr) {
            gpu::stop(gpu::Verdict::inconclusive, std::string("the C library has no ") + name_);
        }
        address_.store(found, std::memory_order_relaxed);
        return found;
    }

    const char* name_;
    std::atomic<void*> address_ = nullptr;
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HOOK(Result, name, parameters)                     \
    EXPORTED Result hook_##name parameters __asm__(#name); \
    EXPORTED Result hook_##name parameters

// The original's arguments come last, and name the redirected path as `to`.
#define REDIRECT(Result, name, parameters, ...)    \
    HOOK(Result, name, parameters) {               \
        static constinit Original original(#name); \
        const gpu::Redirected redirected(path);    \
        const char* to = redirected.path();        \
        return original.call<Result>(__VA_ARGS__); \
    }

// On x86-64, an optional last argument lies where a fixed one would.
#define OPEN(name, parameters, ...)                                                       \
    HOOK(int, name, parameters) {                                                         \
        if (gpu::is_device_path(path)) return gpu::open_device((flags & O_CLOEXEC) != 0); \
        static constinit Original original(#name);                                        \
        const gpu::Redirected redirected(path);                                           \
        const char* to = redirected.path();                                               \
        return original.call<int>(__VA_ARGS__);                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
OPEN(open, (const char* path, int flags, mode_t mode), to, flags, mode)
OPEN(open64, (const char* path, int flags, mode_t mode), to, flags, mode)
OPEN(openat, (int at, const char* path, int flags, mode_t mode), at, to, flags, mode)
OPEN(openat64, (int at, const char* path, int flags, mode_t mode), at, to, flags, mode)
OPEN(__open_2, (const char* path, int flags), to, flags)
OPEN(__open64_2, (const char* path, int flags), to, flags)
OPEN(__openat_2, (int at, const char* path, int flags), at, to, flags)
OPEN(__openat64_2, (int at, const char* path, int flags), at, to, flags)

REDIRECT(void*, fopen, (const char* path, const char* mode), to, mode)
REDIRECT(void*, fopen64, (const char* path, const char* mode), to, mode)
REDIRECT(void*, opendir, (const char* path), to)
REDIRECT(int, access, (const char* path, int mode), to, mode)
REDIRECT(int, eaccess, (const char* path, int mode), to, mode)
REDIRECT(int, euidaccess, (const char* path, int mode), to, mode)
REDIRECT(int, faccessat, (int at, const char* path, int mode, int flags), at, to, mode, flags)

REDIRECT(int, stat, (const char* path, void* out), to, out)
REDIRECT(int, stat64, (const char* path, void* out), to, out)
REDIRECT(int, lstat, (const char* path, void* out), to, out)
REDIRECT(int, lstat64, (const char* path, void* out), to, out)
REDIRECT(int, fstatat, (int at, const char* path, void* out, int flags), at, to, out, flags)
REDIRECT(int, fstatat64, (int at, const char* path, void* out, int flags), at, to, out, flags)
REDIRECT(int, statx, (int at, const char* path, int flags, unsigned mask, void* out),
         at, to, flags, mask, out)
REDIRECT(int, __xstat, (int version, const char* path, void* out), version, to, out)
REDIRECT(int, __xstat64, (int version, const char* path, void* out), version, to, out)
REDIRECT(int, __lxstat, (int version, const char* path, void* out), version, to, out)
REDIRECT(int, __lxstat64, (int version, const char* path, void* out), version, to, out)
REDIRECT(int, __fxstatat, (int version, int at, const char* path, void* out, int flags),
         version, at, to, out, flags)
REDIRECT(int, __fxstatat64, (int version, int at, const char* path, void* out, int flags),
         version, at, to, out, flags)
// clang-format on

HOOK(int, ioctl, (int descriptor, unsigned long request, void* argument)) {
    static constinit Original original("ioctl");
    const auto code = static_cast<uint32_t>(request);
    if (!gpu::is_driver_request(code) || !gpu::is_device_file(descriptor)) {
        return original.call<int>(descriptor, request, argument);
    }
    try {
        const int error = gpu::answer_ioctl(code, argument);
        if (error == 0) return 0;
        errno = error;
        return -1;
    } catch (const std::exception& error) {
        gpu::stop(gpu::Verdict::inconclusive,
                  std::string("the software GPU had an internal error: ") + error.what());
    }
}
