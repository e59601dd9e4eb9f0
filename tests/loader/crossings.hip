// Leaves a HIP call by other means than a return, then fails, succeeds and prints what a read gives.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <pthread.h>
#include <stdexcept>
#include <string>

namespace {

void print_answer() {
  int device = 0;
  (void)hipSetDevice(99);
  (void)hipGetDevice(&device);
  std::printf("[%d]\n", hipGetLastError());
}

// The runtime makes a std::string of the null name.
void cross_by_exception() {
  using Lookup = int (*)(const char *, void **, int, uint64_t, void *);
  try {
    reinterpret_cast<Lookup>(dlsym(RTLD_DEFAULT, "hipGetProcAddress"))(nullptr, nullptr, 0, 0, nullptr);
  } catch (const std::logic_error &) {
    print_answer();
  }
}

// The runtime writes through the wild pointer, so the handler runs inside the call.
void call_handler_inside_a_call(void (*handler)(int)) {
  std::signal(SIGSEGV, handler);
  (void)hipGetDevice(reinterpret_cast<int *>(8));
}

sigjmp_buf outside;

void cross_by_longjmp() {
  if (sigsetjmp(outside, 1) == 0)
    call_handler_inside_a_call([](int) { siglongjmp(outside, 1); });
  print_answer();
}

void cross_by_cancellation() {
  struct PrintsWhenUnwound {
    ~PrintsWhenUnwound() {
      print_answer();
    }
  };
  auto body = [](void *) -> void * {
    const PrintsWhenUnwound guard;
    call_handler_inside_a_call([](int) {
      pthread_cancel(pthread_self());
      pthread_testcancel();
    });
    return nullptr;
  };
  pthread_t thread;
  pthread_create(&thread, nullptr, body, nullptr);
  pthread_join(thread, nullptr);
}

void answer_from_a_callback() {
  call_handler_inside_a_call([](int) {
    print_answer();
    std::fflush(stdout);
    std::_Exit(0);
  });
}

} // namespace

int main(int, char **argv) {
  const std::string way = argv[1];
  (void)hipInit(0);
  if (way == "exception")
    cross_by_exception();
  else if (way == "longjmp")
    cross_by_longjmp();
  else if (way == "cancellation")
    cross_by_cancellation();
  else
    answer_from_a_callback();
}
