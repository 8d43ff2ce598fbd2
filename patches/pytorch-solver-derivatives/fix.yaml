format: 2
title: Correct the derivatives of det, slogdet and solve
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  On every device, det's gradient is silently 0 wherever the determinant rounds to exactly 0. Second
  derivatives of all three are wrong if the first is taken in forward mode, as by jacfwd.
links: [https://github.com/pytorch/pytorch/issues/104675]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
# On 5.7-debian the formulas are not compiled, so kernels in Python stand in front of them.
changes:
  - diff: derivatives.patch
