#include <cstdio>
#include <cublas_v2.h>
struct job { int size; cublasOperation_t op; };
struct plain { int size; };
void load(FILE *file, job *one, plain *other) {
    job all[4][2];
    memset(one, 0, sizeof *one);
    memset(all, 0, sizeof all);
    fread(one, sizeof *one, 1, file);
    fread(other, sizeof *other, 1, file);
    fwrite(&one->size, sizeof(int), 1, file);
}
