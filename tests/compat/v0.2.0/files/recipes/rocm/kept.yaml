format: 2
name: 5.7-kept
version: 5.7.1
prefix: /usr
base: {image: "debian:13", python: "3.13", bootstrap: trixie}
targets: [gfx803, gfx900, gfx1010]
libraries:
  keptlib:
    targets: [gfx803]
    source: {url: "https://example.org/kept.tar", sha256: 3e813f614d322c3a41720a2a63611bac8cc938d762f9658ef32027d05eacb9a0}
slim: {roots: [/usr/lib]}
