#include <hip/hip_runtime.h>

__global__ void oversized_block() {
}

int main() {
  oversized_block<<<1, 9999>>>();
}
