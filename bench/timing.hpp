// Compares two ways to do one job by timing short batches of each in turn, so that both meet the same noise.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

// Nanoseconds for one operation, batch by batch.
struct Samples {
  std::vector<double> bare, wrapped;
};

template <class Operation> double nanoseconds_each(unsigned repeats, Operation operation) {
  const auto start = std::chrono::steady_clock::now();
  for (unsigned i = 0; i < repeats; i++)
    operation();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / repeats;
}

// A batch does its operation the given number of times, and gives the time for one.
template <class Way>
Samples interleave(double (*batch)(const Way &, unsigned), const Way &bare, const Way &wrapped,
                   double seconds) {
  constexpr double batch_nanoseconds = 100e3;
  constexpr size_t least_pairs = 9;
  batch(wrapped, 4);
  const auto repeats =
      static_cast<unsigned>(std::max(4.0, batch_nanoseconds / std::min(batch(bare, 16), batch(bare, 16))));

  Samples samples;
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (samples.bare.size() < least_pairs || std::chrono::steady_clock::now() < end) {
    const bool bare_first = samples.bare.size() % 2;
    if (bare_first)
      samples.bare.push_back(batch(bare, repeats));
    samples.wrapped.push_back(batch(wrapped, repeats));
    if (!bare_first)
      samples.bare.push_back(batch(bare, repeats));
  }
  return samples;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Combine> double median_of_pairs(const Samples &samples, Combine combine) {
  std::vector<double> combined(samples.bare.size());
  std::transform(samples.wrapped.begin(), samples.wrapped.end(), samples.bare.begin(), combined.begin(),
                 combine);
  return median(combined);
}
