#include "driver/libraries.h"

#include <dlfcn.h>
#include <link.h>

#include <string>

namespace gpu {

// Python loads libraries out of reach of RTLD_NEXT, and wheels rename them.
void* loaded_function(std::string_view library, const char* name) {
    struct Search {
        std::string_view wanted;
        std::string path{};
    } search = {library};
    dl_iterate_phdr(
        [](dl_phdr_info* loaded, size_t /*size*/, void* data) {
            Search& search = *static_cast<Search*>(data);
            const std::string_view path = loaded->dlpi_name;
            if (path.find(search.wanted) == std::string_view::npos) return 0;
            search.path = path;
            return 1;
        },
        &search);
    if (search.path.empty()) return dlsym(RTLD_NEXT, name);
    return dlsym(dlopen(search.path.c_str(), RTLD_LAZY | RTLD_NOLOAD), name);
}

}  // namespace gpu
