format: 2
title: Make CuPy's hilbert2 apply its weights to both axes
component: cupy
when: {version: ["13"]}
symptom: cupyx.scipy.signal.hilbert2 silently returns zeros.
links: [https://github.com/cupy/cupy/blob/v13.6.0/cupyx/scipy/signal/_signaltools.py]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: both-axes.patch
