// As much of the stock rocBLAS as holds a handle's settings, for a machine without it.
#include <cstdint>

struct Handle {
    void* stream = nullptr;
    int32_t pointer_mode = 0;
};

extern "C" {

int rocblas_create_handle(Handle** handle) { return *handle = new Handle, 0; }
int rocblas_destroy_handle(Handle* handle) { return delete handle, 0; }
int rocblas_set_stream(Handle* handle, void* stream) { return handle->stream = stream, 0; }
int rocblas_get_stream(Handle* handle, void** stream) { return *stream = handle->stream, 0; }
int rocblas_set_pointer_mode(Handle* handle, int32_t mode) {
    return handle->pointer_mode = mode, 0;
}
int rocblas_get_pointer_mode(Handle* handle, int32_t* mode) {
    return *mode = handle->pointer_mode, 0;
}
bool rocblas_is_device_memory_size_query(Handle*) { return false; }
}
