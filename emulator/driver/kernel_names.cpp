// Names a kernel by the dynamic symbols of its code object, which the runtime loads whole.

#include <cxxabi.h>
#include <elf.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "driver/stop.h"
#include "isa/machine.h"

namespace gpu {
namespace {

constexpr uint64_t code_alignment = 256;
constexpr size_t longest_name = 1000;

// A kernel may have overwritten any of it, so whatever lies out of bounds reads as zeros.
class CodeObject {
  public:
    explicit CodeObject(std::string_view bytes) : bytes_(bytes) {}

    [[nodiscard]] std::string symbol_at(uint64_t offset) const {
        std::map<int64_t, uint64_t> tables = dynamic_entries();
        if (!tables.contains(DT_HASH)) return "";
        const auto count = read<uint32_t>(tables[DT_HASH] + sizeof(uint32_t));
        for (uint64_t index = 1; index < count && index < bytes_.size(); ++index) {
            const auto symbol = read<Elf64_Sym>(tables[DT_SYMTAB] + (index * sizeof(Elf64_Sym)));
            const uint64_t name = tables[DT_STRTAB] + symbol.st_name;
            if (symbol.st_value == offset && name < bytes_.size()) {
                return std::string(bytes_.substr(name, bytes_.find('\0', name) - name));
            }
        }
        return "";
    }

  private:
    template <typename T>
    [[nodiscard]] T read(uint64_t offset) const {
        T value{};
        if (offset < bytes_.size() && sizeof(T) <= bytes_.size() - offset) {
            std::memcpy(&value, &bytes_[offset], sizeof(T));
        }
        return value;
    }

    [[nodiscard]] std::map<int64_t, uint64_t> dynamic_entries() const {
        std::map<int64_t, uint64_t> entries;
        const auto header = read<Elf64_Ehdr>(0);
        for (uint64_t index = 0; index < header.e_phnum; ++index) {
            const auto segment = read<Elf64_Phdr>(header.e_phoff + (index * sizeof(Elf64_Phdr)));
            if (segment.p_type != PT_DYNAMIC) continue;
            for (uint64_t offset = segment.p_vaddr;; offset += sizeof(Elf64_Dyn)) {
                const auto entry = read<Elf64_Dyn>(offset);
                if (entry.d_tag == DT_NULL) break;
                entries[entry.d_tag] = entry.d_un.d_val;
            }
        }
        return entries;
    }

    std::string_view bytes_;
};

std::string symbol_of(uint64_t kernel_object) {
    const Mapping mapping = find_mapping(kernel_object);
    if (mapping.host == nullptr) return "";
    const std::string_view bytes(reinterpret_cast<const char*>(mapping.host),
                                 mapping.end - mapping.begin);
    const uint64_t offset = kernel_object - mapping.begin;
    for (uint64_t step = (offset / code_alignment) + 1; step-- > 0;) {
        const uint64_t start = step * code_alignment;
        if (bytes.substr(start).starts_with(ELFMAG)) {
            return CodeObject(bytes.substr(start)).symbol_at(offset - start);
        }
    }
    return "";
}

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
    std::string symbol = symbol_of(kernel_object);
    if (symbol.empty()) return std::string(unnamed_kernel) + as_hex(kernel_object) + ")";
    if (symbol.ends_with(descriptor_suffix))
        symbol.resize(symbol.size() - descriptor_suffix.size());
    const std::string name = demangled(symbol);
    return name.size() > longest_name ? name.substr(0, longest_name) + "..." : name;
}

}  // namespace gpu
