/* Recorded cases. generate.py writes them, and describes their format. */
#pragma once

#include "check.h"

/* A line: two words, then numbers. */
typedef struct record {
    char keyword[16], name[64];
    double *numbers;
    size_t count;
} record;

typedef struct test_case {
    const char *name;
    const record *records;
    size_t count;
} test_case;

typedef struct case_file {
    record *records;
    test_case *cases;
    size_t record_count, case_count;
} case_file;

hw_status case_file_read(case_file *file, const char *path);
void case_file_free(case_file *file);

/* A case while it runs. Asking for a setting or list that it lacks gives zeros. */
typedef struct run run;

double setting(run *r, const char *name);
hw_tensor_list list(run *r, const char *name);
hw_tensor tensor(run *r, const char *name);

/* Sets the case's lists up on the device, calls its operation, and compares every byte. */
void run_case(const bench *on, const test_case *recorded);

/* operations.c */
hw_status call_operation(const bench *on, run *r, const char *operation);
hw_status register_cpu_functor(void);
