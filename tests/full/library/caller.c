/* A framework that links two routines of another's library, and looks up a third. */
#define _GNU_SOURCE
#include <dlfcn.h>

int other_twice(int), other_racy(int);

int call_twice(int value) { return other_twice(value); }
int call_racy(int value) { return other_racy(value); }
int call_negate(int value) { return ((int (*)(int))dlsym(RTLD_DEFAULT, "other_negate"))(value); }
