#include "driver/source_lines.h"

#include <mutex>
#include <ranges>
#include <string>
#include <vector>

#include "driver/code_object.h"
#include "driver/libraries.h"
#include "isa/machine.h"

namespace gpu {
namespace {

struct KeptObjects {
    std::mutex mutex;
    std::vector<std::string> files;
};

KeptObjects& kept_objects() {
    static auto* const kept = new KeptObjects;  // Never destroyed: kernels may run during the exit.
    return *kept;
}

// Calls a function of ROCm's code object manager, which HIP has loaded. Returns whether it
// succeeded. Before its version 2.4 it has no symbolizer.
template <typename... Arguments>
bool call_comgr(const char* name, Arguments... arguments) {
    void* function = loaded_function("libamd_comgr", name);
    return function != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

// Returns what llvm-symbolizer would print: "FUNCTION at FILE:LINE:COLUMN" for the instruction,
// and a line more for each caller into which it is inlined.
std::string symbolize(const std::string& file, uint64_t offset) {
    constexpr int executable_kind = 8;
    const auto append =
        +[](const char* text, void* result) { static_cast<std::string*>(result)->append(text); };
    uint64_t data = 0;
    uint64_t symbolizer = 0;
    std::string result;
    const bool succeeded =
        call_comgr("amd_comgr_create_data", executable_kind, &data) &&
        call_comgr("amd_comgr_set_data", data, file.size(), file.data()) &&
        call_comgr("amd_comgr_create_symbolizer_info", data, append, &symbolizer) &&
        call_comgr("amd_comgr_symbolize", symbolizer, offset, true, &result);
    return succeeded ? result : "";
}

// hipRTC compiles in a temporary folder, which is gone by now.
std::string_view without_temporary_folder(std::string_view location) {
    if (location.find("/comgr-") == std::string_view::npos) return location;
    return location.substr(location.rfind('/') + 1);
}

std::string locations(std::string_view frames) {
    constexpr std::string_view before = " at ";
    std::string text;
    for (const auto range : std::views::split(frames, '\n')) {
        const std::string_view frame(range.begin(), range.end());
        const size_t start = frame.find(before);
        // Line 0 marks code that the compiler has made of several lines.
        if (start == std::string_view::npos || frame.ends_with(":0:0")) continue;
        text.append(text.empty() ? "" : ", called from ")
            .append(without_temporary_folder(frame.substr(start + before.size())));
    }
    return text;
}

}  // namespace

void keep_line_numbers(std::string_view code_object) {
    if (!CodeObject(code_object).has_section(".debug_line")) return;
    const std::scoped_lock lock(kept_objects().mutex);
    std::erase(kept_objects().files, code_object);
    kept_objects().files.emplace_back(code_object);
}

std::string source_line(uint64_t instruction_address) {
    const std::optional<PlaceInCode> place = find_code_object(instruction_address);
    if (!place) return "";
    const std::scoped_lock lock(kept_objects().mutex);
    // Two versions of a source may give the same code, and then the newer is the likelier.
    for (const std::string& file : std::views::reverse(kept_objects().files)) {
        if (CodeObject(file).has_same_code(place->loaded)) {
            return locations(symbolize(file, place->offset));
        }
    }
    return "";
}

}  // namespace gpu
