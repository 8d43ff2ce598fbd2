# The x86-64 psABI's levels, as flags: compilers before GCC 11 do not know the levels by name.
# `needs` is spelled as in /proc/cpuinfo.
format: 1
default: x86-64
levels:
  x86-64:
    aliases: [v1, x86-64-v1, portable]
    compiler_flags: -march=x86-64
  x86-64-v2:
    aliases: [v2, sse4.2]
    compiler_flags: -march=x86-64 -mcx16 -mpopcnt -msse4.2
    needs: [cx16, popcnt, ssse3, sse4_1, sse4_2]
  avx:
    compiler_flags: -march=x86-64 -mcx16 -mpopcnt -mavx
    needs: [cx16, popcnt, ssse3, sse4_1, sse4_2, avx]
  x86-64-v3:
    aliases: [v3, avx2]
    compiler_flags: -march=x86-64 -mcx16 -mpopcnt -mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mmovbe
    needs: [cx16, popcnt, ssse3, sse4_1, sse4_2, avx, avx2, fma, f16c, bmi1, bmi2, abm, movbe]
