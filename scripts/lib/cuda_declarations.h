// For generate_tables.py: CUDA's headers, and the exports that they leave undeclared.
#include <cuda_runtime_api.h>

// What nvcc makes of <<<>>>.
cudaError_t __cudaGetKernel(void *kernel, const void *function);
cudaError_t __cudaLaunchKernel(void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                               void *stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream);
cudaError_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream);

// The headers of these need those of other products. All but the first pass every argument in a register.
struct egl_frame {
  char bytes[280];
};
cudaError_t cudaEGLStreamProducerPresentFrame(void *connection, egl_frame frame, void *stream);
cudaError_t cudaEGLStreamConsumerAcquireFrame();
cudaError_t cudaEGLStreamConsumerConnect();
cudaError_t cudaEGLStreamConsumerConnectWithFlags();
cudaError_t cudaEGLStreamConsumerDisconnect();
cudaError_t cudaEGLStreamConsumerReleaseFrame();
cudaError_t cudaEGLStreamProducerConnect();
cudaError_t cudaEGLStreamProducerDisconnect();
cudaError_t cudaEGLStreamProducerReturnFrame();
cudaError_t cudaEventCreateFromEGLSync();
cudaError_t cudaGLGetDevices();
cudaError_t cudaGLMapBufferObject();
cudaError_t cudaGLMapBufferObjectAsync();
cudaError_t cudaGLRegisterBufferObject();
cudaError_t cudaGLSetBufferObjectMapFlags();
cudaError_t cudaGLSetGLDevice();
cudaError_t cudaGLUnmapBufferObject();
cudaError_t cudaGLUnmapBufferObjectAsync();
cudaError_t cudaGLUnregisterBufferObject();
cudaError_t cudaGraphicsEGLRegisterImage();
cudaError_t cudaGraphicsGLRegisterBuffer();
cudaError_t cudaGraphicsGLRegisterImage();
cudaError_t cudaGraphicsResourceGetMappedEglFrame();
cudaError_t cudaGraphicsVDPAURegisterOutputSurface();
cudaError_t cudaGraphicsVDPAURegisterVideoSurface();
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();
cudaError_t cudaVDPAUGetDevice();
cudaError_t cudaVDPAUSetVDPAUDevice();

// Only the return type matters for these: it is not cudaError_t.
void __cudaGetProcAddress(), __cudaInitModule(), __cudaRegisterFatBinary(), __cudaRegisterFatBinaryEnd(),
    __cudaRegisterFunction(), __cudaRegisterHostVar(), __cudaRegisterManagedVar(),
    __cudaRegisterUnifiedTable(), __cudaRegisterVar(), __cudaUnregisterFatBinary();
