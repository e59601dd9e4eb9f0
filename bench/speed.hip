// Times kernels beside the same work in scalar C, and checks that both agree. Arguments: ROUNDS [WORKLOAD].
// Prints a line for each workload: name, wave-instructions, and the least seconds of the kernel by the wall
// clock, of the kernel in CPU time, and of the C code in CPU time.
#include "../tests/interpreter/support.hpp"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <random>

#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) interleave(disable)")

namespace {

constexpr unsigned count = 1 << 21, block = 256, blocks = count / block;
using Numbers = std::vector<unsigned>;

int rounds;

double seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

uint64_t instruction_count() {
  return reinterpret_cast<uint64_t (*)()>(dlsym(RTLD_DEFAULT, "softhsa_instruction_count"))();
}

template <class T, class Device, class Host>
void measure(const char *name, const DeviceArray<T> &result, const std::vector<T> &expected, Device device,
             Host host) {
  double wall = INFINITY, cpu = INFINITY, scalar = INFINITY;
  uint64_t instructions = UINT64_MAX;
  for (int round = 0; round < rounds; round++) {
    const uint64_t before = instruction_count();
    const double wall_start = seconds(CLOCK_MONOTONIC), cpu_start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    device();
    require(hipDeviceSynchronize());
    wall = std::min(wall, seconds(CLOCK_MONOTONIC) - wall_start);
    cpu = std::min(cpu, seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
    instructions = std::min(instructions, instruction_count() - before);
    const double scalar_start = seconds(CLOCK_THREAD_CPUTIME_ID);
    host();
    scalar = std::min(scalar, seconds(CLOCK_THREAD_CPUTIME_ID) - scalar_start);
  }
  if (result.read() != expected) {
    std::fprintf(stderr, "%s: the kernel's result is wrong\n", name);
    std::exit(1);
  }
  std::printf("%s %lu %.6f %.6f %.6f\n", name, instructions, wall, cpu, scalar);
}

__global__ void saxpy(unsigned n, float a, const float *x, float *y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

void time_saxpy(const char *name, const Numbers &numbers) {
  const std::vector<float> x(numbers.begin(), numbers.end());
  std::vector<float> y(count);
  const DeviceArray<float> device_x(x), device_y(y);
  measure(
      name, device_y, y, [&] { saxpy<<<blocks, block>>>(count, 2, device_x.data, device_y.data); },
      [&] { SCALAR_LOOP for (unsigned i = 0; i < count; i++) y[i] = 2 * x[i] + y[i]; });
}

__host__ __device__ unsigned scrambled(unsigned value, int steps) {
  for (int step = 0; step < steps; step++)
    value = (value ^ value >> 15) * 0x2c1b3c6dU + step;
  return value;
}

__global__ void scramble(unsigned *values, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = scrambled(values[i], steps);
}

void time_integer_loop(const char *name, const Numbers &numbers) {
  constexpr int steps = 512;
  Numbers values(numbers.begin(), numbers.begin() + count / 16);
  const DeviceArray<unsigned> device_values(values);
  measure(
      name, device_values, values, [&] { scramble<<<blocks / 16, block>>>(device_values.data, steps); },
      [&] { SCALAR_LOOP for (unsigned &value : values) value = scrambled(value, steps); });
}

__global__ void reduce(const unsigned *values, unsigned *sums) {
  __shared__ unsigned partial[block];
  partial[threadIdx.x] = values[blockIdx.x * block + threadIdx.x];
  for (unsigned half = block / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = partial[0];
}

void time_reduction(const char *name, const Numbers &numbers) {
  Numbers sums(blocks);
  const DeviceArray<unsigned> values(numbers), device_sums(sums);
  measure(
      name, device_sums, sums, [&] { reduce<<<blocks, block>>>(values.data, device_sums.data); },
      [&] {
        for (unsigned i = 0; i < blocks; i++) {
          unsigned sum = 0;
          SCALAR_LOOP for (unsigned j = 0; j < block; j++) sum += numbers[i * block + j];
          sums[i] = sum;
        }
      });
}

// Given no scratch memory, a rocPRIM algorithm only says how much it needs.
template <class Algorithm, class Host>
void time_rocprim(const char *name, const Numbers &numbers, Algorithm algorithm, Host host) {
  Numbers expected(count);
  const DeviceArray<unsigned> in(numbers), out(count);
  size_t size = 0;
  require(algorithm(nullptr, size, in.data, out.data, count));
  const DeviceArray<char> scratch(size);
  measure(
      name, out, expected, [&] { require(algorithm(scratch.data, size, in.data, out.data, count)); },
      [&] { host(expected); });
}

void time_scan(const char *name, const Numbers &numbers) {
  time_rocprim(
      name, numbers, [](auto &&...arguments) { return rocprim::inclusive_scan(arguments...); },
      [&](Numbers &sums) {
        unsigned sum = 0;
        SCALAR_LOOP for (unsigned i = 0; i < count; i++) sums[i] = sum += numbers[i];
      });
}

void sort_by_byte(const Numbers &from, Numbers &to, unsigned shift) {
  unsigned starts[257] = {};
  for (const unsigned key : from)
    starts[(key >> shift & 255) + 1]++;
  for (unsigned digit = 1; digit < 256; digit++)
    starts[digit] += starts[digit - 1];
  for (const unsigned key : from)
    to[starts[key >> shift & 255]++] = key;
}

void time_radix_sort(const char *name, const Numbers &numbers) {
  Numbers between(count);
  time_rocprim(
      name, numbers, [](auto &&...arguments) { return rocprim::radix_sort_keys(arguments...); },
      [&](Numbers &sorted) {
        for (unsigned shift = 0; shift < 32; shift += 16) {
          sort_by_byte(shift ? sorted : numbers, between, shift);
          sort_by_byte(between, sorted, shift + 8);
        }
      });
}

template <class... Arguments> void call_rocblas(const char *name, Arguments... arguments) {
  if (reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...) != 0) {
    std::fprintf(stderr, "%s failed\n", name);
    std::exit(1);
  }
}

// Only if rocBLAS is preloaded. The elements are small whole numbers, so that every order of the sums is
// exact.
void time_sgemm(const char *name, const Numbers &numbers) {
  constexpr int size = 768, as_it_is = 111;
  constexpr ptrdiff_t elements = ptrdiff_t{size} * size;
  if (!dlsym(RTLD_DEFAULT, "rocblas_sgemm"))
    return;
  std::vector<float> a(elements), b(elements), c(elements);
  std::transform(numbers.begin(), numbers.begin() + elements, a.begin(), [](unsigned n) { return n % 5; });
  std::transform(numbers.end() - elements, numbers.end(), b.begin(), [](unsigned n) { return n % 5; });
  const DeviceArray<float> device_a(a), device_b(b), device_c(c);
  const float one = 1, zero = 0;
  void *handle = nullptr;
  call_rocblas("rocblas_create_handle", &handle);
  measure(
      name, device_c, c,
      [&] {
        call_rocblas("rocblas_sgemm", handle, as_it_is, as_it_is, size, size, size, &one, device_a.data, size,
                     device_b.data, size, &zero, device_c.data, size);
      },
      [&] {
        std::fill(c.begin(), c.end(), 0);
        for (ptrdiff_t j = 0; j < size; j++)
          for (ptrdiff_t k = 0; k < size; k++) {
            const float factor = b[j * size + k];
            SCALAR_LOOP for (ptrdiff_t i = 0; i < size; i++) c[j * size + i] += a[k * size + i] * factor;
          }
      });
  call_rocblas("rocblas_destroy_handle", handle);
}

} // namespace

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*time)(const char *, const Numbers &);
  } workloads[] = {
      {"saxpy", time_saxpy},       {"integer-loop", time_integer_loop},     {"lds-reduction", time_reduction},
      {"rocprim-scan", time_scan}, {"rocprim-radix-sort", time_radix_sort}, {"rocblas-sgemm", time_sgemm}};
  rounds = argc > 1 ? std::atoi(argv[1]) : 1;
  Numbers numbers(count);
  std::generate(numbers.begin(), numbers.end(), std::mt19937(1));
  for (const auto &workload : workloads)
    if (argc < 3 || std::strcmp(argv[2], workload.name) == 0)
      workload.time(workload.name, numbers);
}
