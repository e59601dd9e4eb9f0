// Finds the steps for an address in a code object, and decodes them when they are first needed.
#pragma once

#include "disassembler.h"
#include "translation.h"

struct decoded_code {
  const char *image;
  size_t size;
  const struct target *target; // NULL if its code does not execute
  const struct step **steps;   // for every four bytes of the image, where an instruction has been decoded
  struct allocation *allocations;
};

// NULL if the code can be decoded, and otherwise the reason.
const char *why_undecodable(const struct decoded_code *code);

// The first step of the instruction at an offset inside an image that can be decoded; NULL if the host is out
// of memory.
const struct step *steps_at(struct decoded_code *code, uint32_t offset, bool checks_races);

void describe_instruction(const struct decoded_code *code, uint32_t offset, char text[INSTRUCTION_TEXT_SIZE]);
