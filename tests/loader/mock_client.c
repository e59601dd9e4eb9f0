// Calls each function of the mock runtime twice: a first call and a later one take different paths.
#include <hip/hip_runtime_api.h>
#include <string.h>

hipError_t hipTeleport(void);

int main(void) {
  hipIpcMemHandle_t handle;
  memcpy(handle.reserved, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/", 64);
  unsigned sum = 0;
  for (int round = 0; round < 2; round++) {
    sum += hipTexRefSetMipmapLevelClamp((textureReference *)1, 2.5F, 3.25F);
    sum += hipLaunchKernel((void *)1, (dim3){2, 3, 4}, (dim3){5, 6, 7}, (void **)8, 9, (hipStream_t)10);
    sum += hipMemset3D((hipPitchedPtr){(void *)1, 2, 3, 4}, 5, (hipExtent){6, 7, 8});
    sum += hipIpcOpenMemHandle((void **)1, handle, 2);
    sum += hipTeleport();
  }
  return (int)sum;
}
