# Why a build step failed, where the cause is the machine or the build's inputs. The first rule that
# matches the failed step's output wins. `{host}` is the pattern's group of that name. A step can
# also name its cause by id. Faults of ROCm and the frameworks are in diagnoses.yaml.
format: 1
errors:
  - id: no-disk
    blame: machine
    patterns: ['[Nn]o space left on device', "You don't have enough free space", '[Dd]isk quota exceeded']
    message: The disk is full.
    remedy: Free some space; `rocmbuild cache` shows what rocmbuild holds. Then run it again.
  - id: compiler-killed-oom
    blame: build
    patterns:
      - 'Killed signal terminated program'
      - 'unable to execute command: Killed'
      - 'internal compiler error: Killed'
      - 'terminated with signal 9'
      - 'virtual memory exhausted'
      - 'LLVM ERROR: out of memory'
      - 'cc1(plus)?: out of memory'
      - '^Killed$|\d+ Killed  |\(Killed\)'
      - 'Server terminated abruptly'
      - 'exit (?:status|code:) 137$'
    message: A compiler was killed, which nearly always means that memory ran out.
    remedy: Add swap or close other programs, and run it again; finished files are cached.
  - id: untrusted-certificate
    blame: machine
    patterns:
      - 'CERTIFICATE_VERIFY_FAILED'
      - '[Cc]ertificate verification failed'
      - 'invalid peer certificate'
      - 'unable to find valid certification path'
    message: A server's certificate is not trusted inside the build.
    remedy: Behind a proxy that inspects TLS, set SSL_CERT_FILE to a bundle that holds its CA.
  - id: unreachable-host
    blame: machine
    patterns:
      - "(?:Temporary failure resolving|Could not resolve) '(?P<host>[^']+)'"
      - '(?:Could not connect to|Unable to connect to|Cannot initiate the connection to) (?P<host>[\w.:-]*\w)'
      - '(?:Could not resolve host:|Failed to connect to) (?P<host>[\w.-]*\w)'
      - "Connection(?:Pool)?\\(host='(?P<host>[^']+)'.*(?:Max retries exceeded|Failed to establish|timed out)"
      - 'UnknownHostException:? (?P<host>[\w.-]*\w)'
    message: The build cannot reach {host}.
    remedy: >-
      Check the network and the proxy variables. If only containers cannot reach it, try
      `--network host`; `--mirror FROM=TO` and `--source NAME=PATH` do without it.
  - id: unreachable-index
    blame: machine
    patterns: ['(?s)Retrying \(Retry\(total=0.*after connection broken']
    message: The build cannot reach pip's package index.
    remedy: Check the network and the proxy variables, or try `--network host` or `--mirror pypi=URL`.
  - id: outdated-index
    blame: machine
    patterns: ['Release file for \w+://(?:\S*@)?(?P<host>[^/\s]+)\S* is (?:expired|not valid yet)']
    message: By this machine's clock, the package index of {host} is not current.
    remedy: Check the clock. If it is right, the mirror or proxy is stale; `--mirror FROM=TO` takes another.
  - id: wrong-checksum
    blame: build
    remedy: >-
      Nothing was cached. If a mirror is in use, try without it; if the file has really changed,
      find out why before you change the recipe.
  - id: fix-failed
    blame: build
    remedy: Nothing has been compiled. Make the fix fit this source, or narrow its scope.
  - id: wrong-key
    blame: build
    remedy: Check the mirror or proxy; do not change the fingerprint without asking its owner.
  - id: unknown-revision
    blame: input
    remedy: Check the value of --ref.
  - id: bad-archive
    blame: input
    remedy: Give --source a tar or zip archive, or a folder.
  - id: download-failed
    blame: build
    remedy: Use `--mirror FROM=TO` or `--source NAME=PATH` to take it from elsewhere.
