import base64
import csv
import hashlib
import zipfile

from rocmbuild.payload.build.retag import retag


def test_the_version_changes_everywhere_and_the_record_is_true(tmp_path):
    built = tmp_path / "demo-1.0+git1-cp36-cp36m-linux_x86_64.whl"
    with zipfile.ZipFile(built, "w") as wheel:
        program = zipfile.ZipInfo("demo/a,b")
        program.external_attr = 0o755 << 16
        wheel.writestr(program, "code")
        wheel.writestr("demo-1.0+git1.data/purelib/x.py", "")
        wheel.writestr("demo-1.0+git1.dist-info/METADATA", "Version: 1.0+git1\n\nVersion: text\n")
        wheel.writestr("demo-1.0+git1.dist-info/RECORD", "stale")
    result = retag(built, "rocm3.5.1.gfx803", tmp_path)
    stem = "demo-1.0+rocm3.5.1.gfx803"
    assert result.name == f"{stem}-cp36-cp36m-linux_x86_64.whl"
    with zipfile.ZipFile(result) as wheel:
        metadata = wheel.read(f"{stem}.dist-info/METADATA")
        assert metadata == b"Version: 1.0+rocm3.5.1.gfx803\n\nVersion: text\n"
        assert f"{stem}.data/purelib/x.py" in wheel.namelist()
        assert wheel.getinfo("demo/a,b").external_attr >> 16 == 0o755
        rows = list(csv.reader(wheel.read(f"{stem}.dist-info/RECORD").decode().splitlines()))
        assert [row[0] for row in rows] == wheel.namelist()
        for name, digest, size in rows[:-1]:
            content = wheel.read(name)
            encoded = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode()
            assert (digest, int(size)) == (f"sha256={encoded.rstrip('=')}", len(content))
