// Runs the generated programs on the host and on the device. Prints each difference.
// The arguments, if any, are a code object to take the kernels from, and how many it has.
#include "programs.hpp"
#include "support.hpp"

#include <random>
#include <utility>

// Small numbers, powers of two and their neighbours are where instructions have special cases.
static std::vector<u64> make_inputs() {
  std::mt19937_64 random(1);
  std::vector<u64> inputs(THREADS * VALUES);
  for (u64 &input : inputs) {
    const u64 any = random(), shift = random() % 64,
              choices[] = {any, any, any >> shift, ~(any >> shift), (1ULL << shift) - any % 2};
    input = choices[random() % std::size(choices)];
  }
  return inputs;
}

static bool agree(int number, void (*kernel)(const u64 *, u64 *),
                  void (*host)(const u64 *, const u64 *, void *, u64 *)) {
  constexpr size_t blocks = 8;
  const std::vector<u64> inputs = make_inputs();
  const DeviceArray<u64> device_inputs(inputs), device_results(blocks * THREADS * VALUES);
  const std::string name = "_Z3runILi" + std::to_string(number) + "EEvPKmPm";
  launch(kernel, name, blocks, THREADS, static_cast<const u64 *>(device_inputs.data), device_results.data);
  const std::vector<u64> results = device_results.read();
  for (size_t item = 0; item < blocks * THREADS; item++) {
    u64 memory[SLOTS], expected[VALUES];
    host(&inputs[item % THREADS * VALUES], &inputs[item / THREADS * VALUES], memory, expected);
    for (size_t i = 0; i < VALUES; i++) {
      const u64 result = results[item * VALUES + i];
      if (result != expected[i]) {
        std::printf("program %d, work-item %zu: x%zu is %#lx, and %#lx on the host\n", number, item, i,
                    result, expected[i]);
        return false;
      }
    }
  }
  return true;
}

template <int... numbers> static int count_agreeing(int count, std::integer_sequence<int, numbers...>) {
  const std::vector<int> agreed{(numbers < count && agree(numbers, run<numbers>, program<numbers>))...};
  return static_cast<int>(std::count(agreed.begin(), agreed.end(), 1));
}

int main(int argc, char **argv) {
  if (argc > 1)
    require(hipModuleLoad(&module, argv[1]));
  const int count = argc > 2 ? std::atoi(argv[2]) : program_count;
  const int agreeing = count_agreeing(count, std::make_integer_sequence<int, program_count>());
  std::printf("%d of %d programs agree\n", agreeing, count);
  return agreeing != count;
}
