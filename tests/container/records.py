from rocmbuild.plan import Request, resolve
from rocmbuild.records import Lock, Record


def built_record(gfx, folder, **changes):
    fields = {
        "rocmbuild": "0",
        "created": "2000-01-01",
        "plan": resolve(Request(framework="cupy", gfx=gfx)).plan,
        "lock": Lock(base_image="", base_id=""),
        "image": "image",
        "audit": {},
        "evidence": "built",
        "folder": str(folder),
    }
    return Record(**fields | changes)
