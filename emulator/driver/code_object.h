// A code object, which is an ELF file, either as it is stored or as the runtime has loaded it.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace gpu {

// A kernel may have overwritten any of it, so whatever lies out of bounds reads as zeros.
class CodeObject {
  public:
    explicit CodeObject(std::string_view bytes) : bytes_(bytes) {}

    // Of one that is loaded.
    [[nodiscard]] std::string symbol_at(uint64_t offset) const;

    // Of one that is stored.
    [[nodiscard]] bool has_section(std::string_view name) const;
    [[nodiscard]] bool has_same_code(const CodeObject& loaded) const;

  private:
    template <typename T>
    [[nodiscard]] T read(uint64_t offset, uint64_t index = 0) const {
        T value{};
        const std::string_view bytes = part(offset + (index * sizeof(T)), sizeof(T));
        if (bytes.size() == sizeof(T)) std::memcpy(&value, bytes.data(), bytes.size());
        return value;
    }

    [[nodiscard]] std::string_view part(uint64_t offset, uint64_t size) const;
    [[nodiscard]] std::string_view text_at(uint64_t offset) const;
    [[nodiscard]] uint64_t dynamic_entry(int64_t tag) const;

    std::string_view bytes_;
};

struct PlaceInCode {
    CodeObject loaded;
    uint64_t offset;
};

// Returns the loaded code object that holds the GPU's address.
std::optional<PlaceInCode> find_code_object(uint64_t address);

}  // namespace gpu
