// Finds the steps for an address in a code object, and decodes them when they are first needed.
#pragma once

#include "translation.h"

struct decoded_code {
  const char *image;
  size_t size;
  const struct step **steps; // for every four bytes of the image, where an instruction has been decoded
  struct allocation *allocations;
};

// The first step of the instruction at an offset inside the image; NULL if the host is out of memory.
// disassembler_open must have succeeded.
const struct step *steps_at(struct decoded_code *code, uint32_t offset);

void describe_instruction(const struct decoded_code *code, uint32_t offset, char text[INSTRUCTION_TEXT_SIZE]);
