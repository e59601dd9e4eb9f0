// A call with valid arguments for each function that HIP 6.4 and 7 share.
#pragma once

// More words than any function takes, in registers and on the stack.
struct stack_words {
  long words[10];
};
typedef int any_function(long, long, long, long, long, long, struct stack_words);

// Makes the objects that the named function needs, and calls `stand_in` as if it were that function. A
// function whose objects the software GPU cannot make, such as textures, gets zeros.
int call_with_valid_arguments(const char *name, any_function *stand_in);
