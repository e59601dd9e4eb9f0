// What hiperr must know of a function beyond its result: the last column of the function tables.
// Macros, not an enum, because the assembler reads them too.
#pragma once

#define ROLE_PLAIN 0
#define ROLE_NEUTRAL 1           // touches no slot, even when it succeeds
#define ROLE_POP_CONFIGURATION 2 // comes right before the launch of a <<<>>>
#define ROLE_LAUNCH 3            // (host function, ...)
#define ROLE_LAUNCH_HANDLE 4     // (kernel handle, ...)
#define ROLE_GET 5
#define ROLE_PEEK 6
#define ROLE_EXT 7

// From here on, the arguments matter to a success too, so every call goes through C.
#define FIRST_DISPATCHED_ROLE 8
#define ROLE_LAUNCH_CONFIGURED 8        // (configuration, host function, ...)
#define ROLE_LAUNCH_HANDLE_CONFIGURED 9 // (configuration, kernel handle, ...)
#define ROLE_LOOKUP 10                  // (name, &address, ...)

#define FIRST_ALLOCATING_ROLE 11
#define ROLE_ALLOCATE 11           // (&pointer, bytes, ...)
#define ROLE_ALLOCATE_PITCHED 12   // (&pointer, &pitch, width, height, ...)
#define ROLE_ALLOCATE_3D 13        // (&{pointer, pitch}, {width, height, depth})
#define ROLE_ALLOCATE_ASYNC 14     // (&pointer, bytes, stream)
#define ROLE_ALLOCATE_FROM_POOL 15 // (&pointer, bytes, pool, stream)
#define ROLE_ALLOCATE_HANDLE 16    // (&handle, bytes, &properties, ...)
#define ROLE_ALLOCATE_UNCOUNTED 17 // (&pointer, bytes, ...): host or managed memory
#define ROLE_ALLOCATE_ARRAY 18     // (&array, ...)
#define LAST_ALLOCATING_ROLE 18

// These are like PLAIN unless there is a memory limit.
#define FIRST_LIMIT_ROLE 19
#define ROLE_FREE 19           // (pointer or handle, ...)
#define ROLE_RETAIN_HANDLE 20  // (&handle, address)
#define ROLE_MAP 21            // (address, bytes, offset, handle, ...)
#define ROLE_UNMAP 22          // (address, bytes)
#define ROLE_RESET 23          // ()
#define ROLE_MEMORY_INFO 24    // (&free, &total)
#define ROLE_TOTAL_MEMORY 25   // (&total, device)
#define ROLE_PROPERTIES 26     // (&properties, device)
#define ROLE_OLD_PROPERTIES 27 // the same, in the layout before HIP 6

// Where those arguments are: in which register, or for an extent in which word of the stack.
#define LAUNCH_KERNEL 0
#define CONFIGURED_KERNEL 1
#define LOOKUP_ADDRESS 1
#define ALLOCATE_OUTPUT 0
#define ALLOCATE_BYTES 1
#define PITCHED_PITCH 1
#define PITCHED_WIDTH 2
#define PITCHED_HEIGHT 3
#define EXTENT_WIDTH 0
#define EXTENT_HEIGHT 1
#define EXTENT_DEPTH 2
#define ASYNC_STREAM 2
#define FROM_POOL_STREAM 3
#define HANDLE_PROPERTIES 2
#define FREE_ALLOCATION 0
#define RETAIN_OUTPUT 0
#define MAP_ADDRESS 0
#define MAP_BYTES 1
#define MAP_HANDLE 3
#define INFO_FREE 0
#define INFO_TOTAL 1
#define QUERY_OUTPUT 0
