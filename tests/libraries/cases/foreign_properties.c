// Properties that were filled in outside the port, as PyTorch's are, beside the program's own.
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusparse.h>
#include <stdio.h>

struct own { int warpSize, major, minor; };

static const struct cudaDeviceProp *getCurrentDeviceProperties(void) {
    static struct cudaDeviceProp hardware;
    hardware.warpSize = 64, hardware.major = 9, hardware.minor = 4;
    return &hardware;
}

int main(void) {
    const struct cudaDeviceProp *x = getCurrentDeviceProperties();
    struct own prop = {64, 9, 4};
    int fft, sparse, minor;
    cusparseGetProperty(MINOR_VERSION, &minor);
    cufftGetVersion(&fft);
    cusparseGetVersion(NULL, &sparse);
    printf("%d %d.%d, own %d %d.%d, ", getCurrentDeviceProperties()->warpSize, x->major, x[0].minor,
           prop.warpSize, prop.major, prop.minor);
    printf("versions %d %d\n", fft == CUFFT_VERSION, sparse == CUSPARSE_VERSION && minor == 6);
}
