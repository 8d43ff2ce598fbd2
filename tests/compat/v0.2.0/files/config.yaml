format: 1
rocm: 5.7-kept
gfx: RX 580
framework: kept
python: 3.13
recipes: [recipes]
out: dist
jobs: 2
network: host
base_image: debian:13
mirror: [pypi=https://mirror.example.org/simple]
registry: 127.0.0.1:1/kept
trust: [cosign.pub]
sign: cosign.key
compiler_cache: caches
