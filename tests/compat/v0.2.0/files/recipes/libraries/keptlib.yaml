format: 2
name: keptlib
file: libkept.so
build:
  - steps:
      - name: Install
        run: [install, -D, "lib{{gfx}}.so", "{{out}}/usr/lib/x86_64-linux-gnu/libkept.so.1"]
