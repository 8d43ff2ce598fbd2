# Reads what nm says of this library's object and then of the stock library, and writes C that
# passes on each function that only the latter has. The loader would find those by itself, but a
# linker would not.
BEGIN {
    print "#include <dlfcn.h>"
    print "#define FORWARD(name) \\"
    print "    __attribute__((used)) static void *name##_stock; \\"
    print "    __attribute__((naked)) void name(void) { __asm__(\"jmp *\" #name \"_stock(%rip)\"); }"
}

$2 == "T" && $3 ~ /^rocblas_/ && !seen[$3]++ && FILENAME != ARGV[1] {
    print "FORWARD(" $3 ")"
    finds = finds "    " $3 "_stock = dlsym(stock, \"" $3 "\");\n"
}

END {
    print "__attribute__((constructor)) static void find_all(void) {"
    print "    void *stock = dlopen(STOCK_FILE, RTLD_LAZY | RTLD_NOLOAD);"
    print finds "}"
}
