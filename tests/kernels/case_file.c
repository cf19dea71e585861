/* Reads a file of recorded cases. */
#include "case.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for one more element. */
static void *grown(void *array, size_t count, size_t size) {
    void *larger = count & (count - 1) ? array : realloc(array, (2 * count + 1) * size);
    if (!larger)
        abort();
    return larger;
}

static bool parse_record(record *r, const char *line) {
    int used = 0;
    *r = (record){0};
    if (sscanf(line, "%15s %63s%n", r->keyword, r->name, &used) != 2)
        return false;
    for (char *next = (char *)line + used, *end;; next = end) {
        const double number = strtod(next, &end);
        if (end == next)
            return *end == '\n';
        r->numbers = grown(r->numbers, r->count, sizeof number);
        r->numbers[r->count++] = number;
    }
}

static void find_cases(case_file *file) {
    for (const record *r = file->records; r < file->records + file->record_count; r++) {
        if (strcmp(r->keyword, "case") == 0) {
            file->cases = grown(file->cases, file->case_count, sizeof *file->cases);
            file->cases[file->case_count++] = (test_case){r->name, r + 1, 0};
        } else if (file->case_count > 0) {
            file->cases[file->case_count - 1].count++;
        }
    }
}

hw_status case_file_read(case_file *file, const char *path) {
    *file = (case_file){0};
    FILE *in = fopen(path, "r");
    HW_REQUIRE(in, "cannot open %s", path);
    char *line = NULL;
    bool fine = true;
    for (size_t room = 0; fine && getline(&line, &room, in) > 0;) {
        if (*line == '#' || *line == '\n')
            continue;
        file->records = grown(file->records, file->record_count, sizeof *file->records);
        fine = parse_record(&file->records[file->record_count++], line);
    }
    free(line);
    fclose(in);
    HW_REQUIRE(fine, "%s: record %zu is malformed", path, file->record_count);
    HW_REQUIRE(file->record_count > 0 && strcmp(file->records->keyword, "version") == 0 &&
                   strcmp(file->records->name, "1") == 0,
               "%s is not a case file of version 1", path);
    find_cases(file);
    return HW_OK;
}

void case_file_free(case_file *file) {
    for (size_t i = 0; i < file->record_count; i++)
        free(file->records[i].numbers);
    free(file->records);
    free(file->cases);
}
