# What `rocmbuild doctor` expects of a machine.
format: 1

# Linux's amdkfd/kfd_device.c skips these without PCIe atomics: always, or while the firmware is old.
needs_atomics: [gfx802, gfx803]
needs_atomics_or_firmware: [gfx1010, gfx1011, gfx1012, gfx1030, gfx1031, gfx1032, gfx1034]

# The first Linux whose own driver computes on the target, from ROCm's README.
oldest_kernel: {gfx803: "4.17", gfx900: "4.18", gfx906: "4.20"}

# From `since` up to, but not including, `before`.
bad_kernels:
  - gfx: [gfx803]
    since: "6.12"
    before: 6.12.22
    severity: warning
    message: &crashes Owners report that ROCm crashes on it (robertrosenbusch/gfx803_rocm).
    remedy: &other Boot Linux 6.11 or earlier, a 6.12 from 6.12.22 on, or 6.15.8 or later. A container
      uses the host's kernel, so no rebuild can help.
  - {gfx: [gfx803], since: "6.13", before: "6.14", severity: warning, message: *crashes, remedy: *other}
  - gfx: [gfx803]
    since: "6.14"
    before: 6.15.8
    severity: warning
    message: It can crash when a program creates its first queue (lamikr/rocm_sdk_builder#257).
    remedy: *other

# Parameters of the amdgpu module. The first was found by spy1134/rocm-gfx803; the second, ASPM and
# the memory's clock by Schaka/rocm-gfx803. Newer cards are often meant to run with them.
bad_parameters:
  - {gfx: [gfx803], name: cwsr_enable, value: "0",
     message: "With it, any trap in a kernel, such as a failed assertion, resets a gfx803 card."}
  - {gfx: [gfx803], name: noretry, value: "1", message: Owners report that it hangs gfx803 cards.}
stalls_with_aspm: [gfx803]

# The highest memory clock of AMD's own designs, by PCI id or by id and revision. The revisions are
# those that libdrm's amdgpu.ids calls RX 470, RX 570 and RX 580 2048SP.
memory_mhz:
  {67df: 2000, 6fdf: 2000, "6fdf:ef": 1750, "67df:c2": 1750, "67df:c5": 1750, "67df:c6": 1750,
   "67df:cf": 1750, "67df:d7": 1750, "67df:e0": 1750, "67df:ef": 1750, "67df:ff": 1750}

# Before that Linux, an integrated GPU has only the memory that the firmware reserves.
apu_memory: {least_gb: 2, shared_since: "6.10"}

# ROCm before `rocm_before` cannot use any card from Linux `since` on, unless its build has the `fix`.
kernel_limits:
  - rocm_before: "5.2"
    since: "6.12"
    fix: hsakmt-queue-buffers
    message: Those kernels refuse the queues of ROCm before 5.2.

# Under `least` nothing can be built; under `ample` the large frameworks may not fit.
memory_gb: {least: 3, ample: 15}
least_disk_gb: 10
# An estimate of the disk that a pulled image takes, as a multiple of its download.
disk_per_download: 4

# The ROCm releases on which a framework's build contains a stock binary that needs AVX.
needs_avx: {tensorflow: [5.7-debian]}

# By the ID and ID_LIKE of os-release. Where the firmware is installed already, nothing changes.
distributions:
  debian:
    note: The firmware is in the component non-free-firmware, which apt's sources must name.
    install_driver: [sudo apt update, sudo apt install firmware-amd-graphics]
    drop_nomodeset: &grub
      - &edit_grub sudo sed -Ei '/^GRUB_CMDLINE_LINUX/s/ ?\bnomodeset\b//g' /etc/default/grub
      - sudo update-grub
    rebuild_initramfs: sudo update-initramfs -u
  ubuntu:
    # A minimal or cloud install lacks the package of modules that holds amdgpu.
    install_driver:
      - sudo apt update
      - sudo apt install linux-firmware
      - modinfo -n amdgpu || sudo apt install "linux-modules-extra-$(uname -r)"
    drop_nomodeset: *grub
    rebuild_initramfs: sudo update-initramfs -u
  fedora:
    install_driver: [sudo dnf install amd-gpu-firmware kernel-modules]
    drop_nomodeset: &grubby [sudo grubby --update-kernel=ALL --remove-args=nomodeset]
    rebuild_initramfs: sudo dracut --force
  rhel:
    install_driver: [sudo dnf install linux-firmware kernel-modules]
    drop_nomodeset: *grubby
    rebuild_initramfs: sudo dracut --force
  arch:
    # It has no standard boot loader, so no command drops nomodeset.
    install_driver: [sudo pacman -Syu --needed linux-firmware-amdgpu]
    rebuild_initramfs: sudo mkinitcpio -P
  suse:
    install_driver: [sudo zypper install kernel-firmware-amdgpu]
    drop_nomodeset: [*edit_grub, sudo grub2-mkconfig -o /boot/grub2/grub.cfg]
    rebuild_initramfs: sudo dracut --force
