// Properties that another library fills in, with AMD's numbers.
#include <cuda_runtime.h>
void fill(cudaDeviceProp *);
const cudaDeviceProp &foreign();
int main() { cudaDeviceProp p; fill(&p); return p.warpSize + p.major + foreign().minor + foreign().warpSize; }
