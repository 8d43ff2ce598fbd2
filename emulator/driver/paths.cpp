#include "driver/paths.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string_view>
#include <utility>

#include "driver/stop.h"
#include "driver/topology.h"

namespace gpu {
namespace {

// The folders that are replaced, each with its place among the stand-ins.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> folders{{
    {"/sys/devices/virtual/kfd", "/sys/devices/virtual/kfd"},
    {"/sys/class/kfd", "/sys/devices/virtual/kfd"},
    {"/sys/module/amdgpu", "/sys/module/amdgpu"},
    {"/dev/dri", "/dev/dri"},
}};

// Several processes may write the same file at once, so each puts a whole one in place.
void write_whole(const std::string& root, const std::string& name, const std::string& content) {
    for (size_t end = 0; end != std::string::npos; end = name.find('/', end + 1)) {
        mkdir((root + name.substr(0, end)).c_str(), 0700);
    }
    std::string partial = root + "/partial-XXXXXX";
    const int file = mkostemp(partial.data(), O_CLOEXEC);
    if (file < 0 || write(file, content.data(), content.size()) != std::ssize(content) ||
        close(file) != 0 || std::rename(partial.c_str(), (root + name).c_str()) != 0) {
        stop_for_host("write " + root + name);
    }
}

void require_own_folder(const std::string& path) {
    mkdir(path.c_str(), 0700);
    const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status{};
    if (folder < 0 || fstat(folder, &status) != 0) stop_for_host("make the folder " + path);
    close(folder);
    if (status.st_uid != geteuid()) stop(Verdict::inconclusive, path + " is another user's");
}

// Real files serve every way of reading and listing. They go to /dev/shm, which can be written to
// even in a read-only container, and processes that emulate the same card share them.
std::string write_stand_ins() {
    const auto files = topology_files();
    std::string everything = std::to_string(geteuid());
    for (const auto& [name, content] : files) everything += name + content;
    std::string root = "/dev/shm/rocmbuild-gpu-" + as_hex(std::hash<std::string>{}(everything));
    require_own_folder(root);
    for (const auto& [name, content] : files) {
        if (access((root + name).c_str(), F_OK) != 0) write_whole(root, name, content);
    }
    return root;
}

const std::string& stand_in_root() {
    // Never destroyed: programs look at files until their very end.
    static const auto* root = new std::string(write_stand_ins());
    return *root;
}

}  // namespace

bool is_device_path(const char* path) {
    if (path == nullptr) return false;
    const std::string_view name = path;
    return name == "/dev/kfd" || name == "/dev/dri/renderD128";
}

Redirected::Redirected(const char* path) : original_(path) {
    if (path == nullptr) return;
    // To those who only look at it, a character device that anyone may use.
    if (is_device_path(path)) {
        stand_in_ = "/dev/null";
        return;
    }
    const std::string_view name = path;
    for (const auto& [folder, place] : folders) {
        if (!name.starts_with(folder)) continue;
        const std::string_view rest = name.substr(folder.size());
        if (rest.empty() || rest.starts_with('/')) {
            stand_in_.append(stand_in_root()).append(place).append(rest);
        }
    }
}

}  // namespace gpu
