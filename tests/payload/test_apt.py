"""apt-do's cache of packages, with the real apt."""

import pytest

from rocmbuild._paths import PAYLOAD
from tests.build.conftest import in_image

pytestmark = pytest.mark.docker

# Each repository holds the same package by name, version and size, with its own word inside.
PRELUDE = r"""
set -e; rm -f /etc/apt/sources.list.d/*; export SOURCE_DATE_EPOCH=1
repository() {
    mkdir -p /$1/tree/DEBIAN; cd /$1; echo $2 >tree/word
    printf 'Package: word\nVersion: 1\nArchitecture: all\nMaintainer: -\nDescription: -\n' |
        tee Packages >tree/DEBIAN/control
    dpkg-deb -Znone --build tree word.deb >/dev/null
    printf 'Filename: word.deb\nSize: %s\nSHA256: %.64s\n' \
        $(stat -c %s word.deb) "$(sha256sum <word.deb)" >>Packages
}
install_from() {
    echo "deb [trusted=yes] copy:/$1 ./" >/etc/apt/sources.list
    apt-do install word >&2; cat /word; dpkg --purge word >&2
}
"""


def words_installed(image, script):
    done = in_image(image, PRELUDE + script, f"--volume={PAYLOAD}/bin:/usr/local/bin:ro")
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_package_is_not_taken_for_another_repositorys_namesake(base_image):
    script = "repository a one; repository b two; install_from a; install_from b"
    assert words_installed(base_image, script) == ["one", "two"]


def test_a_package_is_downloaded_once_whichever_repository_lists_it(base_image):
    script = "repository a one; repository b one; rm /b/word.deb; install_from a; install_from b"
    assert words_installed(base_image, script) == ["one", "one"]
