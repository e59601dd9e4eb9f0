// For generate_tables.py: how many 8-byte words of a function's arguments the x86-64 ABI passes on the stack.
#include <cstdio>
#include <type_traits>

template <class... Parameter> int stack_words(int (*)(Parameter...)) {
  int free_registers = 6;
  int on_stack = 0;
  auto place = [&](int words, bool is_floating) {
    if (is_floating) // no function has more of these than there are vector registers
      return;
    if (words <= 2 && words <= free_registers)
      free_registers -= words;
    else
      on_stack += words;
  };
  (place((sizeof(Parameter) + 7) / 8, std::is_floating_point_v<Parameter>), ...);
  return on_stack;
}

inline void print(const char *name, int value) {
  std::printf("%s %d\n", name, value);
}
