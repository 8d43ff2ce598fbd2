// Programs with a fault each, for test_debugging.py. It finds lines by their marks.
#include <hip/hip_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

__device__ float fetch(const float* data, long index) {
    return data[index];  // mark: load
}

__global__ void copy(const float* in, float* out, long index) {
    const bool chosen = blockIdx.y == 2 && threadIdx.x == 5 && threadIdx.y == 7;
    if (chosen) *out = fetch(in, index);  // mark: call
}

float* allocate(size_t count) {
    float* data = nullptr;
    if (hipMalloc(&data, count * sizeof(float)) != hipSuccess) std::exit(9);
    return data;
}

int read(const float* in, long index) {
    copy<<<dim3(1, 3), dim3(16, 8)>>>(in, allocate(1), index);
    return hipDeviceSynchronize();
}

int main(int, char** arguments) {
    const std::string name = arguments[1];
    allocate(1024);
    float* data = allocate(1000);
    std::printf("before\n");
    if (name == "read") return read(data, std::atol(arguments[2]));

    float* large = allocate(1 << 21);
    if (read(data, 0) != 0) return 9;
    if (fork() == 0) {
        if (name == "child-frees") _exit(hipFree(large));
        if (name == "child-launches") copy<<<1, 1>>>(data, large, 0);
        if (name == "child-allocates") allocate(1 << 21);
        if (name == "child-crashes") *reinterpret_cast<volatile int*>(8) = 0;
        _exit(hipDeviceSynchronize());
    }
    int status = 0;
    wait(&status);
    std::printf("child %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    return read(data, 0);
}
