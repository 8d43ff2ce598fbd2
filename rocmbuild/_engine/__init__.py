"""The only package that talks to Docker. It uses the ``docker`` command, so contexts, remote
engines and logins work as they do in the user's shell."""

from rocmbuild._engine._builder import (
    Build,
    CacheEntry,
    GcRule,
    cache_entries,
    inspect_builder,
    prune_cache,
    run_build,
)
from rocmbuild._engine._client import command_error, is_reference, validate_reference
from rocmbuild._engine._containers import (
    DOCKER_ERROR_EXIT_CODE,
    Container,
    Mount,
    command_line,
    copy_from,
    export,
    free_disk,
    remove_container,
    run_container,
    start_container,
    stopped_container,
)
from rocmbuild._engine._images import (
    Image,
    image_sizes,
    import_image,
    inspect_image,
    load,
    pull,
    save,
    tag,
    untag,
    untag_keeping_image,
    untagged_images,
)
from rocmbuild._engine._info import EngineInfo, info, require_buildkit
