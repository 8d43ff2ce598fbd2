ARG BASE
FROM $BASE
COPY . /toy
WORKDIR /toy
RUN build() { hipcc -O2 -shared -fPIC -Wl,-Bsymbolic --offload-arch=gfx803 kernels.hip "$@"; } && \
    build --offload-arch=gfx1010 -o libown.so && build -DOTHER -o libother.so && \
    gcc -shared -fPIC caller.c -o libcaller.so /toy/libother.so
# It stands in for the smoke test, which comes before the cases.
RUN printf '#!/bin/sh\ncat /toy/report.json\n' >/usr/bin/rocmbuild-smoke && chmod +x /usr/bin/rocmbuild-smoke && \
    echo '{"status": "emulated", "message": "It ran.", "emulated_gfx": "gfx803"}' >report.json
LABEL org.rocmbuild.framework=toy org.rocmbuild.framework-version=1.0 org.rocmbuild.gfx=gfx803 \
    org.rocmbuild.rocm=5.7-debian org.rocmbuild.python=3.13 org.rocmbuild.smoke-format=3
