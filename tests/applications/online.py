"""What `rocmbuild run` needs to reach Hugging Face as this machine does."""

import os

from rocmbuild._network import ca_bundle


def online_flags():
    flags = ["--network=host"]
    flags += [f"--env={name}" for name in os.environ if name.startswith("HF_HUB_")]
    if bundle := ca_bundle():
        flags += [f"--volume={bundle}:/ca-bundle:ro"]
        flags += [f"--env={name}=/ca-bundle" for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")]
    return flags
