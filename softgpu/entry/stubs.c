// HIP binds every import as it loads, so these must exist too. Their arguments are ignored.
#include "softgpu/base/abi.h"
#include "softgpu/base/settings.h"

static hsa_status_t refuse(const char *name) {
  log_line("%s is not supported", name);
  return HSA_STATUS_ERROR;
}

#define STUB(name, result)                          \
  hsa_status_t stub_##name(void) EXPORTED_AS(name); \
  hsa_status_t stub_##name(void) {                  \
    return result;                                  \
  }
#define NOTHING_TO_DO(name) STUB(name, HSA_STATUS_SUCCESS)
#define UNSUPPORTED(name) STUB(name, refuse(#name))

NOTHING_TO_DO(hsa_amd_agent_set_async_scratch_limit)
NOTHING_TO_DO(hsa_amd_coherency_set_type)
NOTHING_TO_DO(hsa_amd_enable_logging)
NOTHING_TO_DO(hsa_amd_profiling_async_copy_enable)
NOTHING_TO_DO(hsa_amd_profiling_set_profiler_enabled)
NOTHING_TO_DO(hsa_amd_queue_cu_set_mask)
NOTHING_TO_DO(hsa_amd_queue_set_priority)
NOTHING_TO_DO(hsa_executable_agent_global_variable_define)
NOTHING_TO_DO(hsa_executable_freeze)
NOTHING_TO_DO(hsa_memory_deregister)
NOTHING_TO_DO(hsa_memory_register)
NOTHING_TO_DO(hsa_shut_down)

UNSUPPORTED(hsa_amd_ais_file_read)
UNSUPPORTED(hsa_amd_ais_file_write)
UNSUPPORTED(hsa_amd_image_create)
UNSUPPORTED(hsa_amd_image_create_v2)
UNSUPPORTED(hsa_amd_interop_map_buffer)
UNSUPPORTED(hsa_amd_interop_map_buffer_with_size)
UNSUPPORTED(hsa_amd_interop_unmap_buffer)
UNSUPPORTED(hsa_amd_ipc_memory_attach)
UNSUPPORTED(hsa_amd_ipc_memory_create)
UNSUPPORTED(hsa_amd_ipc_memory_detach)
UNSUPPORTED(hsa_amd_ipc_signal_attach)
UNSUPPORTED(hsa_amd_ipc_signal_create)
UNSUPPORTED(hsa_amd_portable_close_dmabuf)
UNSUPPORTED(hsa_amd_portable_export_dmabuf)
UNSUPPORTED(hsa_amd_portable_export_dmabuf_v2)
UNSUPPORTED(hsa_amd_svm_attributes_get)
UNSUPPORTED(hsa_amd_svm_attributes_set)
UNSUPPORTED(hsa_amd_svm_discard_batch_async)
UNSUPPORTED(hsa_amd_svm_prefetch_async)
UNSUPPORTED(hsa_amd_vmem_export_fabric_handle)
UNSUPPORTED(hsa_amd_vmem_export_shareable_handle)
UNSUPPORTED(hsa_amd_vmem_get_vmem_info)
UNSUPPORTED(hsa_amd_vmem_import_fabric_handle)
UNSUPPORTED(hsa_amd_vmem_import_shareable_handle)
UNSUPPORTED(hsa_amd_vmem_retain_alloc_handle)
UNSUPPORTED(hsa_ext_image_create)
UNSUPPORTED(hsa_ext_image_create_v2)
UNSUPPORTED(hsa_ext_image_create_with_layout)
UNSUPPORTED(hsa_ext_image_data_get_info)
UNSUPPORTED(hsa_ext_image_data_get_info_v2)
UNSUPPORTED(hsa_ext_image_destroy)
UNSUPPORTED(hsa_ext_image_destroy_v2)
UNSUPPORTED(hsa_ext_image_export)
UNSUPPORTED(hsa_ext_image_import)
UNSUPPORTED(hsa_ext_image_mipmap_array_get_level)
UNSUPPORTED(hsa_ext_sampler_create)
UNSUPPORTED(hsa_ext_sampler_create_v2)
UNSUPPORTED(hsa_ext_sampler_destroy)
