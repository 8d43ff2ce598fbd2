format: 2
name: kept
components: [kept]
smoke: cupy
provides: [kept-alias]
releases:
  - version: "1.0"
    rocm: [5.7-kept]
    python: ["3.13"]
    sources:
      kept: {url: "https://example.org/kept.tar", sha256: 3e813f614d322c3a41720a2a63611bac8cc938d762f9658ef32027d05eacb9a0}
build:
  - libraries: [keptlib]
    steps:
      - {name: Make the wheel, file: wheel.py.txt, run: [python, "{{file}}", "{{gfx}}"]}
runtime:
  - steps:
      - {name: Import, run: [python, -c, import kept]}
