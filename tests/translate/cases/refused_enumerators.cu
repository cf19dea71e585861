#include <cstdio>
#include <cublas_v2.h>
#include <cudnn.h>
struct job { int size; cublasOperation_t op; };
struct layer { int size; cudnnDataType_t type; };
struct plain { int size; };
void load(FILE *file, job *one, layer *top, plain *other) {
    layer all[4][2], blank = {};
    memset(top, 0, sizeof *top);
    memset(all, 0, sizeof all);
    fread(one, sizeof *one, 1, file);
    fwrite(one, sizeof *one, 1, file);
    fread(top, sizeof *top, 1, file);
    fread(other, sizeof *other, 1, file);
    fwrite(&one->size, sizeof(int), 1, file);
}
