// What a process notes in its record folder before it starts a program.
//
// Each host has one file, to which a note is appended in one write. A note is a row of fields, and a field is
// a letter and a text that ends with NUL. A reader skips the fields that it does not know.
#pragma once

#define CHILD_NOTES_SUFFIX ".children"

enum child_field {
  CHILD_REASON =
      'R', // starts a note: why it is not followed, as in "without hiperr in LD_PRELOAD", or nothing
  CHILD_PROGRAM = 'P',
  CHILD_FOLDER = 'F',   // its working folder
  CHILD_VARIABLE = 'V', // NAME=VALUE
  CHILD_ARGUMENT = 'A', // from the second on
};
