// Some waits of HIP 6.4 never call HSA, but spin on sched_yield. Beside a GPU that is harmless; here it would
// take a processor from the kernel that they wait for.
#pragma once

// Makes the library that holds this address sleep instead, while kernels run.
void yielding_replace_in(const void *address);
