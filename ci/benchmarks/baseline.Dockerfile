# CuPy for Debian's ROCm as one would build it by hand: the same packages, upstream's defaults.
ARG BASE_IMAGE=debian:13
FROM ${BASE_IMAGE}
ARG PACKAGES
RUN apt-get update && apt-get install -y --no-install-recommends ${PACKAGES} && \
    apt-get clean && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/venv/bin:$PATH CUPY_INSTALL_USE_HIP=1 ROCM_HOME=/usr HCC_AMDGPU_TARGET=gfx803
RUN --mount=type=secret,id=ca-bundle export PIP_CERT=/run/secrets/ca-bundle && \
    python3 -m venv /opt/venv && \
    pip install --no-cache-dir setuptools wheel 'Cython>=3,<3.2' fastrlock 'numpy<2.6' && \
    pip download --no-cache-dir --no-deps --no-build-isolation --no-binary cupy -d /src cupy==13.6.0
ARG RUN_ID
RUN pip wheel --no-cache-dir --no-deps --no-build-isolation -w /wheels /src/cupy-13.6.0.tar.gz
RUN pip install --no-index /wheels/*.whl
