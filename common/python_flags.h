// What a Python frame does with the value of the call that it is in. In doubt it has no flag: it uses it.
#ifndef HIPERR_CORE_PYTHON_FLAGS_H
#define HIPERR_CORE_PYTHON_FLAGS_H

enum python_flags {
  PYTHON_DROPS = 1 << 0,   // the call is a statement, or is assigned to _
  PYTHON_RETURNS = 1 << 1, // the frame's caller decides
};

#endif
