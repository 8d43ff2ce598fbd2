format: 2
title: Give a queue the buffers that Linux 6.12 and later ask for
component: rocm
when: {rocm: ["<5.2"]}
symptom: >-
  From Linux 6.12 on, the first use of any card fails or crashes, because no queue can be created.
  The driver now checks the sizes of a queue's save area and end-of-pipe buffer, and these releases
  work them out in other ways.
links:
  - https://github.com/torvalds/linux/blob/v6.12/drivers/gpu/drm/amd/amdkfd/kfd_queue.c
tried_on: conda-forge's libhsakmt 2.7, on the software GPU; none of AMD's own builds
changes:
  - rocm_step:
      name: Compile the helper for queues
      file: queue_buffers.c
      run: [gcc, -std=gnu11, -O2, -Wall, -shared, -fPIC, -pthread, "{{file}}",
            "-Wl,-soname,librocmbuild-queues.so.1", -o, &helper "{{prefix}}/lib/librocmbuild-queues.so.1"]
  - rocm_step:
      name: Put the helper between ROCm and the kernel
      file: attach.py
      run: [python3, "{{file}}", "{{prefix}}", *helper]
  - rocm_step: &register {name: Register the helper for queues, run: [ldconfig]}
  - runtime_step: *register
  - check_step:
      name: Check that the HSA runtime has the helper for queues
      run: [python, -c, "import ctypes; ctypes.CDLL('libhsa-runtime64.so.1').kfdio"]
