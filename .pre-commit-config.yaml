# The linters of `ci/test`, from the .venv that it makes. Turn them on with
# `.venv/bin/pre-commit install`.
exclude: ^tests/compat/v[0-9]
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: import-linter
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        files: ^(rocmbuild/.*\.py|\.importlinter)$
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: shellcheck
        name: ShellCheck
        entry: .venv/bin/shellcheck --external-sources
        language: system
        files: ^(ci|\.github|rocmbuild/payload)/
        types: [shell]
      - id: lint-cpp
        name: clang-format and clang-tidy
        entry: ci/lint-cpp
        language: system
        files: ^(emulator|kernels|patches|recipes)/.*\.(cpp|h|hip|inc)$
        pass_filenames: false
        # It takes minutes.
        stages: [manual]
