// A Python function's bytecode as the records hold it: the same for every release of CPython, and reduced to
// the operations that move, test and branch on a value. docs/dev/python.md describes it.
#pragma once

#include <stdint.h>

// Of a RECORD_PYTHON_FRAME. The lowest two bits belong to an older format.
enum python_flags {
  PYTHON_HAS_CHECKER = 1 << 2,  // it calls a ctypes function whose errcheck or restype sees every result
  PYTHON_RETURNS_TO_C = 1 << 3, // such as map or asyncio's task, and not straight to the next frame
};

// These numbers are stored. The stack of values is CPython's, with the NULL that it pushes beside a function.
enum python_operation {
  PYTHON_OTHER,      // does something unknown with the stack; the argument tells such operations apart
  PYTHON_UNREADABLE, // also stands after the last instruction that is recorded
  PYTHON_POP,
  PYTHON_COPY, // the argument counts from 1, the top of the stack
  PYTHON_SWAP,
  PYTHON_INTEGER,  // also False, True, and a name of the runtime's such as hipSuccess
  PYTHON_CONSTANT, // any other; the argument tells them apart
  PYTHON_LOAD,     // a variable: the argument is the index of a local, or the complement of that of a name
  PYTHON_STORE,
  PYTHON_ATTRIBUTE,
  PYTHON_CALL,       // takes as many values as the argument says
  PYTHON_OTHER_CALL, // with * or **
  PYTHON_COMPARE,    // the argument is an enum python_comparison
  PYTHON_TRUTH,      // negated if the argument is 1
  PYTHON_TUPLE,      // or a list, or a constant set
  PYTHON_UNPACK,
  PYTHON_ITEM,
  PYTHON_JUMP, // from here on, the argument is a position
  PYTHON_JUMP_IF_FALSE,
  PYTHON_JUMP_IF_TRUE,
  PYTHON_OTHER_JUMP, // may jump, as at the end of a loop
  PYTHON_AWAIT,      // jumps with the value that a coroutine returns
  PYTHON_RETURN,
  PYTHON_RAISE,
  // These two follow all others, in pairs: an exception between their positions goes to the first's argument.
  PYTHON_TRY,
  PYTHON_END_TRY,
};

// The first six are numbered as by CPython.
enum python_comparison {
  PYTHON_LESS,
  PYTHON_NOT_GREATER,
  PYTHON_EQUAL,
  PYTHON_UNEQUAL,
  PYTHON_GREATER,
  PYTHON_NOT_LESS,
  PYTHON_IN,
};

enum python_detail {
  PYTHON_NAMES_READ = 1, // a load or an attribute with a name such as hipGetLastError or get_last_error
  PYTHON_NAMES_PEEK,
  PYTHON_IS_SHARED,    // a store to a name that other code may read
  PYTHON_NO_ARGUMENTS, // a call
  PYTHON_IS_OPERATOR,  // a call
  PYTHON_IS_NULL,      // a constant
  PYTHON_IS_NONE,
};

// The structure of a RECORD_PYTHON_CODE is an array of these. Of a long function, it holds the part around
// the call.
struct python_instruction {
  uint16_t position; // in code units, from the start of that part; several may stand for one of CPython's
  uint8_t operation, detail;
  int32_t argument;
};

enum { PYTHON_MAX_INSTRUCTIONS = 2048 };
