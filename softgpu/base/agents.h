// The agents: one CPU, then the GPUs. A handle is the agent's number.
#pragma once

#include "abi.h"
#include "settings.h"

enum { CPU_AGENT = 1, FIRST_GPU_AGENT, AGENT_LIMIT = FIRST_GPU_AGENT + MAX_GPUS };
enum { COPY_ENGINES = 2 };

static inline bool agent_exists(hsa_agent_t agent) {
  return agent.handle >= CPU_AGENT && agent.handle < FIRST_GPU_AGENT + settings.gpus;
}

static inline uint16_t agent_bit(hsa_agent_t agent) {
  return 1 << agent.handle % AGENT_LIMIT;
}

// Counted from 0; the CPU has -1.
static inline int gpu_number(hsa_agent_t agent) {
  return (int)agent.handle - FIRST_GPU_AGENT;
}
