#include "driver/code_object.h"

#include "isa/machine.h"

namespace gpu {

std::string_view CodeObject::part(uint64_t offset, uint64_t size) const {
    return offset < bytes_.size() ? bytes_.substr(offset, size) : "";
}

std::string_view CodeObject::text_at(uint64_t offset) const {
    return part(offset, bytes_.find('\0', offset) - offset);
}

uint64_t CodeObject::dynamic_entry(int64_t tag) const {
    const auto header = read<Elf64_Ehdr>(0);
    for (uint64_t index = 0; index < header.e_phnum; ++index) {
        const auto segment = read<Elf64_Phdr>(header.e_phoff, index);
        if (segment.p_type != PT_DYNAMIC) continue;
        for (uint64_t n = 0;; ++n) {
            const auto entry = read<Elf64_Dyn>(segment.p_vaddr, n);
            if (entry.d_tag == DT_NULL) break;
            if (entry.d_tag == tag) return entry.d_un.d_val;
        }
    }
    return 0;
}

std::string CodeObject::symbol_at(uint64_t offset) const {
    const uint64_t hash_table = dynamic_entry(DT_HASH);
    if (hash_table == 0) return "";
    const uint64_t symbols = dynamic_entry(DT_SYMTAB);
    const auto count = read<uint32_t>(hash_table, 1);
    for (uint64_t index = 1; index < count && index < bytes_.size(); ++index) {
        const auto symbol = read<Elf64_Sym>(symbols, index);
        if (symbol.st_value == offset) {
            return std::string(text_at(dynamic_entry(DT_STRTAB) + symbol.st_name));
        }
    }
    return "";
}

bool CodeObject::has_section(std::string_view name) const {
    const auto header = read<Elf64_Ehdr>(0);
    const uint64_t names = read<Elf64_Shdr>(header.e_shoff, header.e_shstrndx).sh_offset;
    for (uint64_t index = 0; index < header.e_shnum; ++index) {
        if (text_at(names + read<Elf64_Shdr>(header.e_shoff, index).sh_name) == name) return true;
    }
    return false;
}

// The runtime relocates only what is writable, so all else is loaded as it is stored.
bool CodeObject::has_same_code(const CodeObject& loaded) const {
    const auto header = read<Elf64_Ehdr>(0);
    for (uint64_t index = 0; index < header.e_phnum; ++index) {
        const auto segment = read<Elf64_Phdr>(header.e_phoff, index);
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 &&
            part(segment.p_offset, segment.p_filesz) !=
                loaded.part(segment.p_vaddr, segment.p_filesz)) {
            return false;
        }
    }
    return header.e_phnum > 0;
}

// The runtime loads a code object whole, so it starts at the nearest ELF header below.
std::optional<PlaceInCode> find_code_object(uint64_t address) {
    constexpr uint64_t alignment = 256;
    const Mapping mapping = find_mapping(address);
    if (mapping.host == nullptr) return std::nullopt;
    const std::string_view bytes(reinterpret_cast<const char*>(mapping.host),
                                 mapping.end - mapping.begin);
    const uint64_t offset = address - mapping.begin;
    for (uint64_t step = (offset / alignment) + 1; step-- > 0;) {
        const uint64_t start = step * alignment;
        if (bytes.substr(start).starts_with(ELFMAG)) {
            return PlaceInCode{CodeObject(bytes.substr(start)), offset - start};
        }
    }
    return std::nullopt;
}

}  // namespace gpu
