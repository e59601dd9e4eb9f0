#include "cli/analysis/binary/cxx_names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

static void symbols_are_demangled_and_shortened(G_GNUC_UNUSED void **state) {
  static const char *const names[][2] = {
      {"main", "main"},
      {"f", "f"}, // as a mangled name, this would be the type float
      {"solve.cold", "solve"},
      {"_ZL5solvev.constprop.0", "solve"},
      {"hipMalloc@@hip_4.2", "hipMalloc"},
      {"_ZNK2ns5Table4sizeEv", "ns::Table::size"},
      {"_ZN12_GLOBAL__N_16helperEi", "helper"},
      {"_Z5scaleIfEvPT_", "scale<...>"},
      {"_ZNSt6vectorIS_IiSaIiEESaIS1_EE9push_backERKS1_", "std::vector<...>::push_back"},
      {"_Z4pickIiENSt9enable_ifIXgtstT_Li2EEiE4typeES1_", "pick<...>"},
      {"_Z4nameB5cxx11v", "name"},
      {"_ZN5TableD2Ev", "Table::~Table"},
      {"_ZZ4mainENKUliE0_clEi", "main::{lambda}::operator()"},
      {"_ZZ4mainENK3$_7clEv", "main::{lambda}::operator()"},
      {"_ZltRK1AS1_", "operator<"},
      {"_ZlsIiEvR1AT_", "operator<<<...>"},
      {"_ZNK1AptEv", "A::operator->"},
      {"_ZN1AixEi", "A::operator[]"},
      {"_ZN1AnwEm", "A::operator new"},
      {"_ZNK1AcvbEv", "A::operator bool"},
      {"_Z11my_operatorIiEvv", "my_operator<...>"},
      {"helper<std::pair<int, int> >", "helper<...>"},
      {"_Z_not_mangled", "_Z_not_mangled"},
      {"unclosed<(", "unclosed<...>"},
      {"", ""},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    assert_string_equal(short_function_name(names[i][0]), names[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_are_demangled_and_shortened)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
