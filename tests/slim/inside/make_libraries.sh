#!/bin/bash
# Links the same real kernels in many ways, each as /made/NAME/lib.so.
set -euo pipefail
mkdir /made /build
cd /build
targets=(--offload-arch={gfx803,gfx906:xnack-,gfx906:xnack+,gfx1030})

for unit in one two; do
    cat > $unit.hip <<EOF
#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
__global__ void $unit(float* x) { x[__builtin_amdgcn_workitem_id_x()] *= sizeof(__func__) + 1; }
EOF
    hipcc -nogpuinc -O2 -fPIC "${targets[@]}" -c $unit.hip -o $unit.o
done
cat > host.cpp <<'EOF'
static thread_local int twenty = 20;
static int zeroed[4096];
static const char* volatile words[] = {"a", "b"};
// Unwinding reads the tables that lie just behind the bundles.
extern "C" int answer() {
    try { throw twenty++; } catch (int thrown) { return thrown + 22 + zeroed[thrown]++ + *words[0] - 'a'; }
}
EOF
g++ -fPIC -c host.cpp

link() {
    mkdir "/made/$1"
    g++ -shared -Wl,-z,noexecstack -B/usr/lib/llvm-17/bin -o "/made/$1/lib.so" "${@:2}" host.o -lamdhip64
}
both() { link "$1" one.o two.o "${@:2}"; }

both bfd
both lld -fuse-ld=lld
both bfd-no-note -Wl,--build-id=none
both lld-no-note -fuse-ld=lld -Wl,--build-id=none
both bfd-relr -Wl,-z,pack-relative-relocs
both lld-relr -fuse-ld=lld -Wl,-z,pack-relative-relocs
both one-text-segment -Wl,-z,noseparate-code
both huge-pages -Wl,-z,noseparate-code,-z,max-page-size=0x200000
echo 'SECTIONS { .hip_fatbin : { *(.hip_fatbin) } } INSERT AFTER .bss' > last.ld
both bundles-last -fuse-ld=lld -Wl,-T,last.ld

# A bundle with a name, as -fgpu-rdc gives RCCL's, but not first, so that it has to move.
objcopy -O binary -j .hip_fatbin two.o two.bundle
cat > named.s <<'EOF'
.section .hip_fatbin, "a"
.p2align 12
.globl named
.type named, @object
named: bundle: .incbin "two.bundle"
.size named, . - named
end_marker:
.section .hipFatBinSegment, "aw"
.p2align 3
.long 0x48495046, 1
.quad named, 0
.long 0x48495046, 1
.quad named, 0
EOF
link symbol one.o named.s

with_named() { { grep -v end_marker named.s; echo "$2"; } > "$1.s"; link "$1" one.o "$1.s"; }
with_named code-reference '.text; lea bundle(%rip), %rax'
with_named far-code-reference '.text; movabs $bundle@GOTOFF, %rax'
with_named got-reference '.text; mov named@GOTPCREL(%rip), %rax'
with_named data-reference '.data; .quad bundle + 4096'
with_named inner-symbol 'inner = bundle + 32'
with_named stray-data '.section .hip_fatbin; .ascii "something else altogether, and no bundle"'
with_named unregistered '.section .hip_fatbin; .p2align 12; .incbin "two.bundle"'
with_named undefined-symbol '.data; .quad defined_nowhere'
with_named aborts '.section .init_array, "aw"; .quad abort'
with_named compressed '.section .hip_fatbin; .p2align 12; .ascii "CCOB"; .zero 60'
with_named kpack '.section .rocm_kpack_ref, "a"; .byte 0x80'
with_named unknown-wrapper '.section .hipFatBinSegment; .long 0x48495046, 2; .quad named, 0'
mkdir /made/hcc
objcopy --rename-section .hip_fatbin=.kernel /made/bfd/lib.so /made/hcc/lib.so
