#!/bin/sh
# keep_tests.sh FOLDER: lets any user run the tests of FOLDER/build, with FOLDER/bin/run-tests.
set -eu
cd "$1"
# These hold CMake's trial programs, which may be for other GPUs, and the object files.
find build -name CMakeFiles -prune -exec rm -r {} +
rm -rf source/.git
# ctest writes its logs into the build tree.
chmod -R a+rwX build source
mkdir -p bin
cat >bin/run-tests <<END
#!/bin/sh
exec ctest --test-dir "$1/build" --output-on-failure --no-tests=error "\$@"
END
chmod 755 bin/run-tests
