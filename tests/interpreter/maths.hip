// AMD's device maths library against the host's libm, which computes in long double. Prints each function's
// largest error in units of the last place, and fails where one is beyond OpenCL's bound, which the library
// keeps. The argument, if any, is a code object to take the kernels from.
#include "maths.hpp"
#include "support.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#define AS_ROW(name, bound, expression) {#name, f_##name, bound},

constexpr size_t count = 1 << 13;

// Special values, ordinary ones, and any exponent at all.
template <class T> static std::vector<T> make_arguments(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {
      0, 1, 2, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::min(), Limits::denorm_min()};
  std::mt19937_64 random(seed);
  std::vector<T> arguments(count);
  for (T &argument : arguments) {
    // Quotients of these lie closest to a tie.
    const T fractions[] = {std::uniform_real_distribution<T>(1, 2)(random), 1, 2 - Limits::epsilon()};
    const T fraction = fractions[random() % 4 ? 0 : 1 + random() % 2];
    const int least = Limits::min_exponent - Limits::digits,
              any = least + int(random() % (Limits::max_exponent - least));
    const T choices[] = {special[random() % std::size(special)], std::ldexp(fraction, int(random() % 12) - 6),
                         std::ldexp(fraction, any), std::ldexp(fraction, any)};
    argument = choices[random() % std::size(choices)];
    argument = random() % 2 ? argument : -argument;
  }
  return arguments;
}

template <class T> static double error_of(T result, long double exact) {
  const T rounded = static_cast<T>(exact);
  if (result == rounded || (std::isnan(result) && std::isnan(rounded)))
    return 0;
  if (!std::isfinite(result) || !std::isfinite(rounded))
    return INFINITY;
  const T unit =
      std::fmax(std::ldexp(std::numeric_limits<T>::epsilon(), std::max(std::ilogb(rounded), -2000)),
                std::numeric_limits<T>::denorm_min());
  return static_cast<double>(std::fabs(result - exact) / unit);
}

template <class T> static bool check_all(const char *type) {
  const struct {
    const char *name;
    Function function;
    double bound;
  } rows[] = {FUNCTIONS(AS_ROW)};
  const std::vector<T> x = make_arguments<T>(1), y = make_arguments<T>(2);
  const DeviceArray<T> device_x(x), device_y(y), device_results(count);
  bool passed = true;
  for (const auto &row : rows) {
    launch<Function, const T *, const T *, T *>(
        evaluate_all<T>, std::string("_Z12evaluate_allI") + *type + "Ev8FunctionPKT_S3_PS1_", count / 256,
        256, row.function, device_x.data, device_y.data, device_results.data);
    const std::vector<T> results = device_results.read();
    double largest = 0;
    size_t worst = 0;
    for (size_t i = 0; i < count; i++) {
      // What must be exact is computed in the same type, as rounding twice may differ.
      const double error = error_of(results[i], row.bound ? evaluate<long double>(row.function, x[i], y[i])
                                                          : evaluate(row.function, x[i], y[i]));
      if (error > largest) {
        largest = error;
        worst = i;
      }
    }
    std::printf("%s %s %s: %.2f at %a, %a\n", largest > row.bound ? "FAILED" : "passed", type, row.name,
                largest, x[worst], y[worst]);
    passed &= largest <= row.bound;
  }
  return passed;
}

int main(int argc, char **argv) {
  if (argc > 1)
    require(hipModuleLoad(&module, argv[1]));
  const bool floats = check_all<float>("float"), doubles = check_all<double>("double");
  return floats && doubles ? 0 : 1;
}
