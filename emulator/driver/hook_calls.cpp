// Marks the library routines that a program calls. For this the loader takes a second copy of this
// library as its auditor (LD_AUDIT), and shows it each function that it binds or looks up.
//
// ROCMBUILD_EMULATE_CALLS names a file of lines, with an empty one first. `/PATH` is a caller, and
// `-NAME` a routine. Each call from a caller turns the routine's `-` into `+`.

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <string_view>

#include "driver/exported.h"

namespace gpu {
namespace {

std::string_view call_list;

// By system calls, since this copy must not start a second software GPU through the hooks.
void* map_directly(size_t size, int protection, int flags, long file) {
    const long address = syscall(SYS_mmap, nullptr, size, protection, flags, file, 0);
    return address == -1 ? nullptr : reinterpret_cast<void*>(address);
}

void map_call_list() {
    const char* path = std::getenv("ROCMBUILD_EMULATE_CALLS");
    const long file = path == nullptr ? -1 : syscall(SYS_open, path, O_RDWR | O_CLOEXEC);
    if (file < 0) return;
    const size_t size = syscall(SYS_lseek, file, 0, SEEK_END);
    if (void* text = map_directly(size, PROT_READ | PROT_WRITE, MAP_SHARED, file)) {
        call_list = {static_cast<const char*>(text), size};
    }
    syscall(SYS_close, file);
}

bool is_caller(const char* name) {
    std::array<char, PATH_MAX> path{};
    // The program itself has no name.
    return realpath(*name == '\0' ? "/proc/self/exe" : name, path.data()) != nullptr &&
           call_list.find('\n' + std::string(path.data()) + '\n') != std::string_view::npos;
}

const char* find_mark(const char* routine) {
    for (const char* start : {"\n-", "\n+"}) {
        const size_t place = call_list.find(start + std::string(routine) + '\n');
        if (place != std::string_view::npos) return &call_list[place + 1];
    }
    return nullptr;
}

// Machine code that sets a mark and goes on to the routine. No call passes anything in r11.
struct [[gnu::packed]] Detour {
    std::array<uint8_t, 2> load_mark = {0x49, 0xbb};  // movabs $mark, %r11
    const char* mark = nullptr;
    std::array<uint8_t, 4> set_mark = {0x41, 0xc6, 0x03, '+'};  // movb $'+', (%r11)
    std::array<uint8_t, 2> load_routine = {0x49, 0xbb};         // movabs $routine, %r11
    uintptr_t routine = 0;
    std::array<uint8_t, 3> jump = {0x41, 0xff, 0xe3};  // jmp *%r11
};

uintptr_t detour_to(uintptr_t routine, const char* mark) {
    constexpr size_t block = 1024;
    static std::mutex mutex;
    static Detour* detours = nullptr;
    static size_t unused = 0;
    const std::scoped_lock lock(mutex);
    if (unused == 0) {
        detours = static_cast<Detour*>(map_directly(block * sizeof(Detour),
                                                    PROT_READ | PROT_WRITE | PROT_EXEC,
                                                    MAP_PRIVATE | MAP_ANONYMOUS, -1));
        if (detours == nullptr) return routine;
        unused = block;
    }
    detours[--unused] = {.mark = mark, .routine = routine};
    return reinterpret_cast<uintptr_t>(&detours[unused]);
}

}  // namespace
}  // namespace gpu

EXPORTED unsigned la_version(unsigned version) {
    gpu::map_call_list();
    return version;
}

EXPORTED unsigned la_objopen(link_map* map, Lmid_t /*lmid*/, uintptr_t* cookie) {
    *cookie = gpu::is_caller(map->l_name) ? 1 : 0;
    return *cookie == 1 ? LA_FLG_BINDTO | LA_FLG_BINDFROM : LA_FLG_BINDTO;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the loader's header declares it so.
EXPORTED uintptr_t la_symbind64(Elf64_Sym* sym, unsigned /*ndx*/, uintptr_t* refcook,
                                uintptr_t* /*defcook*/, unsigned* flags, const char* symname) {
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    const char* mark = *refcook == 1 ? gpu::find_mark(symname) : nullptr;
    return mark == nullptr ? sym->st_value : gpu::detour_to(sym->st_value, mark);
}
