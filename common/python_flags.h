// What a Python frame does with the value of the call that it is in. In doubt it has no flag: it uses it.
#pragma once

enum python_flags {
  PYTHON_DROPS = 1 << 0,   // the call is a statement, or is assigned to _
  PYTHON_RETURNS = 1 << 1, // the frame's caller decides
};
