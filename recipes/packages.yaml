# What `rocmbuild extend` knows of other people's Python packages.
format: 1

# Distributions whose wheels on PyPI can use only NVIDIA's cards, as shell patterns. A build of one
# that holds AMD code, or whose version ends in +cpu, is accepted.
cuda_only: [auto-gptq, autoawq-kernels, causal-conv1d, ctranslate2, "cudf-cu*", "cuml-cu*",
            "cupy-cuda*", exllamav2, "faiss-gpu*", flash-attn, "flashinfer*", "jax-cuda*",
            mamba-ssm, "mxnet-cu*", numba-cuda, onnxruntime-gpu, paddlepaddle-gpu, pycuda,
            sageattention, "spconv-cu*", "tensorrt*", torch, torchaudio, torchvision, vllm, xformers]

# Names of files and folders that are never copied with a local project.
private_files: [.env, ".env.*", "*.env", .envrc, .netrc, .pypirc, .npmrc, .git-credentials, pip.conf,
                .ssh, .aws, .gnupg, .docker, .hg, .svn, "id_rsa*", "id_ecdsa*", "id_ed25519*", "*.key",
                secrets.json, secrets.toml, secrets.yaml, secrets.yml, credentials.json]

# The package of Debian and Ubuntu that has each library. One that was renamed to NAMEt64 still
# provides its old name.
libraries:
  libasound.so.2: libasound2-plugins
  libcairo.so.2: libcairo2
  libdbus-1.so.3: libdbus-1-3
  libEGL.so.1: libegl1
  libfontconfig.so.1: libfontconfig1
  libfreetype.so.6: libfreetype6
  libgfortran.so.5: libgfortran5
  libgio-2.0.so.0: libglib2.0-0
  libGL.so.1: libgl1
  libGLESv2.so.2: libgles2
  libglib-2.0.so.0: libglib2.0-0
  libGLU.so.1: libglu1-mesa
  libgobject-2.0.so.0: libglib2.0-0
  libgomp.so.1: libgomp1
  libgthread-2.0.so.0: libglib2.0-0
  libICE.so.6: libice6
  libodbc.so.2: unixodbc
  libOpenCL.so.1: ocl-icd-libopencl1
  libOpenGL.so.0: libopengl0
  libpq.so.5: libpq5
  libpulse.so.0: libpulse0
  libSM.so.6: libsm6
  libsndfile.so.1: libsndfile1
  libusb-1.0.so.0: libusb-1.0-0
  libvulkan.so.1: libvulkan1
  libX11.so.6: libx11-6
  libxcb.so.1: libxcb1
  libXext.so.6: libxext6
  libxkbcommon.so.0: libxkbcommon0
  libXrender.so.1: libxrender1

# Errors that show that a package cannot work, when it is imported. Any other only warns, since the
# import is tried without a GPU, a display or a network. The first match counts.
import_errors:
  - {pattern: PortAudio library not found, remedy: Add `--apt libportaudio2`.}
  - {pattern: "sndfile library not found|cannot load library 'libsndfile",
     remedy: Add `--apt libsndfile1`.}
  - {pattern: failed to find libmagic, remedy: Add `--apt libmagic1`.}
  - {pattern: Unable to find zbar shared library, remedy: Add `--apt libzbar0`.}
  - {pattern: 'no library called "cairo', remedy: Add `--apt libcairo2`.}
  - {pattern: "No module named '_?tkinter'", remedy: Add `--apt python3-tk`.}
  - {pattern: No module named 'pkg_resources', remedy: 'Add `--pip "setuptools<81"`.'}
  - pattern: '\blib(cu|nv|nccl)\w*\.so[.\d]*: cannot open shared object'
    remedy: "It can use only NVIDIA's cards: leave it out."
  - pattern: cannot open shared object file
    remedy: Add the package that has this library, with --apt.
  - pattern: "undefined symbol|numpy.dtype size changed|multiarray failed to import|_ARRAY_API not found"
    remedy: It was compiled for another version of a package that it uses. Change its pin.
  - pattern: >-
      ^SyntaxError|No module named '(aifc|asyncore|audioop|cgi|chunk|crypt|distutils|imghdr|imp|pipes|sndhdr|telnetlib)'|from 'collections'|module '(collections|pkgutil)' has no attribute
    remedy: This release does not fit Python {python}. Loosen its pin, or build with an older --python.

# Why pip has failed. {name} is the pattern's group of that name. The first match counts.
install_errors:
  - id: missing-git
    pattern: Cannot find command 'git'
    message: A requirement comes from a git repository, and the image has no git.
    remedy: Add `--apt git`.
  - id: clone-failed
    pattern: git clone .* did not run successfully
    message: A requirement's git repository could not be cloned.
    remedy: Check its address. Your SSH keys and git's stored logins do not reach the build.
  - id: conflicts-with-gpu-build
    pattern: '\(constraint\) (?P<name>[\w.-]+)==0\+would'
    message: A package needs {name}, whose published wheels do not fit the GPU build.
    remedy: Leave out the package that needs it, with --skip.
  - id: conflicts-with-gpu-build
    pattern: '\(constraint\) (?P<name>[\w.-]+==[\w.]+\+rocm\S*)'
    message: A package needs another version than the GPU build, {name}.
    remedy: Take a release of that package which accepts it, or build the version that it needs.
  - id: needs-git-history
    pattern: setuptools[-_]scm was unable to detect version
    message: A local project takes its version from .git, which is not copied.
    remedy: Make a wheel of it with `pip wheel --no-deps`, and give that to --pip.
  - id: no-wheel-for-python
    pattern: "Package '(?P<name>[^']+)' requires a different Python"
    message: "{name} does not accept Python {python}."
    remedy: Loosen its pin, or build with another --python.
  - id: no-wheel-for-python
    pattern: 'satisfies the requirement (?P<name>\S+).*\(from versions: \d'
    message: No release that is published for Python {python} satisfies {name}.
    remedy: Loosen the pin, or build with an older --python.
  - id: no-wheel-for-python
    pattern: >-
      Failed (?:to build '|building wheel for )(?P<name>[\w.-]+)(?:' when (?:get|prep|inst)|\n|$)
    message: &no_wheel "{name} has no wheel for Python {python}, and building it from source failed."
    remedy: &loosen >-
      If it is pinned to a release older than this Python, loosen the pin, or build with an older
      --python. If it needs a compiler, add --dev.
  - id: no-wheel-for-python
    # Older pips do not name the package, which is then the last that they collected.
    pattern: >-
      (?s)\A.*Collecting (?!.*Collecting )(?P<name>[\w.=<>!~,-]+)\s(?!@).*(?:build wheel|egg_info|toml\)) did not run
    message: *no_wheel
    remedy: *loosen
