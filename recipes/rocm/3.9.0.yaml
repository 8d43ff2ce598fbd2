format: 2
name: 3.9.0
extends: amd-3.5
version: 3.9.0
values: {directory: "3.9", suffix: "30900", tensile: b68edc65aaeed08c71b2b8622f69f83498b57d7a}
runtime:
  # AMD's TensorFlow for this release still asks for lib/ocml.amdgcn.bc. That it can read the newer
  # files is inferred.
  - steps:
      - name: Link the device libraries' old names
        file: amd/old-bitcode-names.sh
        run: [bash, "{{file}}", "{{prefix}}"]
