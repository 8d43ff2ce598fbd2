// Names a kernel by the dynamic symbols of its code object.

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "driver/code_object.h"
#include "driver/stop.h"
#include "isa/machine.h"

namespace gpu {
namespace {

constexpr size_t longest_name = 1000;

std::string demangled(const std::string& symbol) {
    // Without the test, a kernel called `f` would become `float`.
    if (!symbol.starts_with("_Z")) return symbol;
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : symbol;
}

}  // namespace

std::string kernel_name(uint64_t kernel_object) {
    constexpr std::string_view descriptor_suffix = ".kd";
    const std::optional<PlaceInCode> place = find_code_object(kernel_object);
    std::string symbol = place ? place->loaded.symbol_at(place->offset) : "";
    if (symbol.empty()) return std::string(unnamed_kernel) + as_hex(kernel_object) + ")";
    if (symbol.ends_with(descriptor_suffix))
        symbol.resize(symbol.size() - descriptor_suffix.size());
    const std::string name = demangled(symbol);
    return name.size() > longest_name ? name.substr(0, longest_name) + "..." : name;
}

std::string kernel_identity(uint64_t kernel_object) {
    const std::optional<PlaceInCode> place = find_code_object(kernel_object);
    const std::string symbol = place ? place->loaded.symbol_at(place->offset) : "";
    return place && !symbol.empty() ? std::to_string(place->offset) + " " + symbol : "";
}

}  // namespace gpu
