// Valid arguments for HIP's functions. Each function makes a new object, so a call may also destroy it.
#pragma once

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdbool.h>

// For functions that HIP 5.2, which the program is linked with, lacks.
#define LOOKED_UP(function) ((__typeof__(function) *)dlsym(RTLD_DEFAULT, #function))

enum { BYTES = 256, PAGE = 4096, GRANULE = 2 << 20 };

// What the case under way varies.
extern struct given {
  hipStream_t stream;
  dim3 grid, block;
  unsigned shared_bytes;
  const char *module_path;
  bool has_passed_stream, has_passed_event; // what the arguments made of it
} given;

hipStream_t stream(void);
hipEvent_t recorded_event(void); // on that stream, and finished
hipEvent_t event(void);

void *out(void); // zeroed room for any result
void *device(void);
void *host(void);
void *pageable(void);
void *registered(void);
void *managed(void);
void *pooled(void);
hipMemPoolProps *pool_properties(void);
hipMemPool_t pool(void);
hipMemAccessDesc *full_access(void);
hipMemAllocationProp *allocation_properties(void);
hipMemGenericAllocationHandle_t allocation(void);
void *reserved(void);
void *mapped(void);
hipPitchedPtr pitched(void);
hipMemcpy3DParms *copy_3d(void);
HIP_MEMCPY3D *driver_copy_3d(void);
hip_Memcpy2D *driver_copy_2d(void);
hipMemsetParams *fill(void);
hipMemsetParams *driver_fill(void);
hipBatchMemOpNodeParams *batch(void);

char *bus_id(void);
int peer(bool is_enabled);
hipCtx_t context(void);

void *kernel(void);
void *variable(void);
void *image(void);
hipModule_t module(void);
hipFunction_t function(void);
hipLaunchParams *launches(void);
hipFunctionLaunchParams *function_launches(void);
void do_nothing(void *unused);
void call_back(hipStream_t stream, hipError_t status, void *unused);

// The case's one graph, with at most one node of each kind. An executable graph has the nodes made before it.
enum { hipGraphNodeTypeFlatCopy = hipGraphNodeTypeCount, hipGraphNodeTypeDriverCopy, NODE_KINDS };
#define NEW_NODE out(), graph(), NULL, 0
void graph_forget(void);
hipGraph_t graph(void);
hipGraphExec_t executable(void);
hipGraphNode_t node(int kind);
hipGraph_t cloned(void);
hipGraph_t empty_graph(void);
void *graph_memory(void);
hipKernelNodeParams *kernel_parameters(void);
hipHostNodeParams *host_parameters(void);
hipMemAllocNodeParams *allocation_parameters(void);
hipUserObject_t user_object(void);
