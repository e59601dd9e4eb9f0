// A runtime for what no real one can be made to do: show its arguments, and have a function from the future.
#include <hip/hip_runtime_api.h>
#include <stdio.h>

hipError_t hipGetLastError(void) {
  return hipSuccess;
}

hipError_t hipTeleport(void) {
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                           hipStream_t stream) {
  printf("%p %u %u %u %u %u %u %p %zu %p\n", kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
         (void *)arguments, shared, (void *)stream);
  return hipSuccess;
}

hipError_t hipMemset3D(hipPitchedPtr memory, int value, hipExtent extent) {
  printf("%p %zu %zu %zu %d %zu %zu %zu\n", memory.ptr, memory.pitch, memory.xsize, memory.ysize, value,
         extent.width, extent.height, extent.depth);
  return hipErrorInvalidValue;
}

hipError_t hipIpcOpenMemHandle(void **pointer, hipIpcMemHandle_t handle, unsigned flags) {
  printf("%p %.64s %u\n", (void *)pointer, handle.reserved, flags);
  return hipSuccess;
}

hipError_t hipTexRefSetMipmapLevelClamp(textureReference *texture, float least, float most) {
  // Formatting a float faults on a stack that is out of alignment.
  printf("%p %g %g\n", (void *)texture, least, most);
  return hipSuccess;
}
