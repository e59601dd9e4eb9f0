// What each opcode of each release of CPython does. A specialised or instrumented form counts as its plain
// one.
#pragma once

enum { FIRST_MINOR = 10 };

enum opcode_kind {
  OPCODE_OTHER = '.',
  OPCODE_OTHER_JUMP = '@',
  OPCODE_TAKES_NONE = '0',    // and pushes nothing; up to '4' for one that takes four values
  OPCODE_MAKES_OF_NONE = '5', // and pushes one value; up to '9'
  OPCODE_MAKES_TWO_OF_ONE = ';',
  OPCODE_MAKES_OF_SEVERAL = '*', // as many as its argument says
  OPCODE_MAKES_OF_PAIRS = '%',
  OPCODE_MAKES_FUNCTION = '&',
  OPCODE_NEXT = ':',
  OPCODE_SET_UP_WITH = 'H',
  OPCODE_UNREADABLE = '#',
  OPCODE_NOTHING = 'n',
  OPCODE_PRECALL = 'P',
  OPCODE_EXTENDED_ARG = 'x',
  OPCODE_POP = 'p',
  OPCODE_CONSTANT = 'k',
  OPCODE_COMMON_CONSTANT = 'q',
  OPCODE_SMALL_INT = 'i',
  OPCODE_RETURN_CONSTANT = 'K',
  OPCODE_RETURN = 'r',
  OPCODE_RAISE = 'R',
  OPCODE_LOAD = 'l',
  OPCODE_STORE = 's',
  OPCODE_LOAD_LOAD = 'L',
  OPCODE_STORE_STORE = 'S',
  OPCODE_STORE_LOAD = 'M',
  OPCODE_LOAD_CELL = 'D',
  OPCODE_LOAD_GLOBAL = 'g',
  OPCODE_LOAD_NAME = 'G',
  OPCODE_STORE_NAME = 'w',
  OPCODE_ATTRIBUTE = 'a',
  OPCODE_METHOD = 'm',
  OPCODE_NULL = 'u',
  OPCODE_CALL_WITHOUT_SELF = 'f',
  OPCODE_CALL = 'c',
  OPCODE_CALL_WITH_KEYWORDS = 'C',
  OPCODE_OTHER_CALL = 'e',
  OPCODE_COMPARE = '<',
  OPCODE_IS = '=',
  OPCODE_IN = 'o',
  OPCODE_NOT = '!',
  OPCODE_TO_BOOL = 'b',
  OPCODE_COPY = 'y',
  OPCODE_COPY_TOP = 'd',
  OPCODE_SWAP = 'z',
  OPCODE_SWAP_TWO = 'Z',
  OPCODE_TUPLE = 't',
  OPCODE_UNPACK = 'U',
  OPCODE_ITEM = '[',
  OPCODE_BINARY = '+',
  OPCODE_JUMP = 'j',
  OPCODE_IF_TRUE = 'T',
  OPCODE_IF_FALSE = 'F',
  OPCODE_IF_NONE = 'N',
  OPCODE_IF_NOT_NONE = 'O',
  OPCODE_IF_TRUE_OR_POP = 'V',
  OPCODE_IF_FALSE_OR_POP = 'W',
  OPCODE_AWAIT = 'Y',
  OPCODE_END_AWAIT = 'E',
  OPCODE_SET_UP_HANDLER = 'h',
  OPCODE_MONITORED_LINE = 'I',
  OPCODE_MONITORED_INSTRUCTION = 'J',
};

// Each has a character for each opcode.
struct python_opcodes {
  const char *kinds;
  const char *caches; // '0' plus the code units that follow the instruction
  const char *jumps;  // '+' forwards, '-' backwards, '=' to its argument, '.' not at all
};

extern const struct python_opcodes python_opcodes[]; // from FIRST_MINOR on
