// For generate_tables.py: HIP's headers, and the exports that they leave undeclared.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include <hip/hip_ext.h>

hipError_t hipChooseDeviceR0000(int *device, const void *properties);
hipError_t hipGetDevicePropertiesR0000(void *properties, int device);

// Only the return type matters for these: it is not hipError_t.
void __hipRegisterFatBinary(), __hipRegisterFunction(), __hipRegisterManagedVar(), __hipRegisterSurface(),
    __hipRegisterTexture(), __hipRegisterVar(), __hipUnregisterFatBinary(), hipEnableActivityCallback(),
    hipGetCmdName(), hipInitActivityCallback(), hipRegisterTracerCallback();
