// The frames that nvcc puts between a <<<>>> line and the runtime, around a call that fails on HIP.
#include <hip/hip_runtime_api.h>

void __device_stub__ZN2ns5scaleEPf(float *) {
  (void)hipSetDevice(9999);
}

namespace ns {
void scale(float *data) {
  __device_stub__ZN2ns5scaleEPf(data);
}

template <typename T> void __wrapper__device_stub_scale(T *data) {
  __device_stub__ZN2ns5scaleEPf(data);
}

template <typename T> void scale(T *data) {
  __wrapper__device_stub_scale(data);
}
} // namespace ns

int main() {
  ns::scale(nullptr);
  ns::scale<float>(nullptr);
  __device_stub__ZN2ns5scaleEPf(nullptr); // as after a tail call
}
