#!/bin/bash
# lay_out.sh PREFIX: gives Debian's ROCm the folders of AMD's, and stand-ins for what it lacks.
set -euo pipefail

prefix=$1
mkdir -p "$prefix"/{lib,llvm/bin,amdgcn}
cd "$prefix"
for name in amdhip64 MIOpen rocblas rocrand hiprand rocfft hipfft rocsolver hipsolver; do
    ln -s /usr/lib/x86_64-linux-gnu/"lib$name".so.? "lib/lib$name.so"
done
ln -s /usr/lib/x86_64-linux-gnu/rocblas lib/
ln -s /usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode amdgcn/
ln -s /usr/bin/ld.lld-21 llvm/bin/ld.lld

# stand_in FILE FUNCTION...: each function does nothing, and reports success.
stand_in() {
    printf 'int %s(void) { return 0; }\n' unused "${@:2}" |
        clang-21 -x c -shared -fPIC -nostdlib "-Wl,-soname,$1" -o "lib/$1" -
}
stand_in libhipblaslt.so hipblasLt{Create,Destroy}
stand_in librccl.so.1 nccl{AllGather,AllReduce,Broadcast,CommAbort,CommCount,CommDestroy} \
    nccl{CommGetAsyncError,CommInitAll,CommInitRank,GetErrorString,GetLastError,GetUniqueId} \
    nccl{GroupEnd,GroupStart,Recv,Reduce,ReduceScatter,Send}
for name in hipsparse rccl roctracer64; do
    stand_in "lib$name.so"
done
echo "$prefix/lib" >/etc/ld.so.conf.d/rocm.conf
ldconfig

# Debian's MIOpen calls clang in its own build folder, with an option that hides C++'s <cmath>.
for compiler in $(strings lib/libMIOpen.so | grep -E '^/build/.*/clang-21$') /usr/bin/clang++-21; do
    mkdir -p "${compiler%/*}"
    rm -f "$compiler"
    cat >"$compiler" <<'END'
#!/bin/bash
words=()
while [ $# -gt 0 ]; do
    if [ "$1 ${2:-}" = "-isystem /usr/include" ]; then shift; else words+=("$1"); fi
    shift
done
name=${0##*/}
exec "/usr/lib/llvm-21/bin/${name%-21}" "${words[@]}" \
    --rocm-device-lib-path=/usr/lib/llvm-21/lib/clang/21/amdgcn/bitcode -Wno-unused-command-line-argument
END
    chmod 755 "$compiler"
done
