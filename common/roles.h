// What hiperr must know of a function beyond its result: the last column of the function tables.
// Macros, not an enum, because the assembler reads them too.
#pragma once

#define ROLE_PLAIN 0
#define ROLE_NEUTRAL 1           // touches no slot, even when it succeeds
#define ROLE_POP_CONFIGURATION 2 // comes right before the launch of a <<<>>>
#define ROLE_SET_DEVICE 3        // (device)
#define ROLE_GET 4
#define ROLE_PEEK 5
#define ROLE_EXT 6

// A failure of these is told apart if a pointer is null.
#define ROLE_COPY 7       // (to, from, ...)
#define ROLE_COPY_APART 8 // (to, its pitch or device, from, ...)
#define ROLE_FILL 9       // (to, ...)

// These matter to a success only in a process that records.
#define ROLE_WAIT_DEVICE 10 // ()
#define ROLE_WAIT_STREAM 11 // (stream)
#define ROLE_WAIT_COPY 12   // (to, from, bytes, direction)
#define ROLE_REGISTER 13    // (pointer, bytes, ...)
#define ROLE_UNREGISTER 14  // (pointer)
#define ROLE_UNLOAD 15      // frees the handles of kernels

// A kernel is given by its host function or by a handle.
#define FIRST_LAUNCH_ROLE 16
#define ROLE_LAUNCH 16        // (host function, dim3 grid, dim3 block, arguments, shared bytes, stream, ...)
#define ROLE_LAUNCH_HANDLE 17 // the same, with a handle
#define ROLE_LAUNCH_MODULE 18 // (handle, grid x, y, z, block x, y, z, shared bytes, stream, ...)
#define ROLE_LAUNCH_WORK_ITEMS 19        // the same, with the grid counted in threads
#define ROLE_LAUNCH_CONFIGURED 20        // (&configuration, host function, ...)
#define ROLE_LAUNCH_HANDLE_CONFIGURED 21 // (&configuration, handle, ...)
#define ROLE_LAUNCH_PREPARED 22          // (host function), after calls that give the rest
#define ROLE_LAUNCH_LIST 23              // (launches, count, ...), one for each device
#define ROLE_LAUNCH_GRAPH 24             // (graph, stream)
#define LAST_LAUNCH_ROLE 24

// From here on, the arguments always matter to a success, so every call takes the slow path.
#define FIRST_DISPATCHED_ROLE 25
#define ROLE_LOOKUP 25 // (name, &address, ...)

#define FIRST_ALLOCATING_ROLE 26
#define ROLE_ALLOCATE 26           // (&pointer, bytes, ...)
#define ROLE_ALLOCATE_PITCHED 27   // (&pointer, &pitch, width, height, ...)
#define ROLE_ALLOCATE_3D 28        // (&{pointer, pitch}, {width, height, depth})
#define ROLE_ALLOCATE_ASYNC 29     // (&pointer, bytes, stream)
#define ROLE_ALLOCATE_FROM_POOL 30 // (&pointer, bytes, pool, stream)
#define ROLE_ALLOCATE_HANDLE 31    // (&handle, bytes, &properties, ...)
#define ROLE_ALLOCATE_UNCOUNTED 32 // (&pointer, bytes, ...): host or managed memory
#define ROLE_ALLOCATE_ARRAY 33     // (&array, ...)
#define LAST_ALLOCATING_ROLE 33

// These are like PLAIN unless there is a memory limit, or the software GPU is told of memory.
#define FIRST_LIMIT_ROLE 34
#define ROLE_FREE 34           // (pointer or handle, ...)
#define ROLE_RETAIN_HANDLE 35  // (&handle, address)
#define ROLE_MAP 36            // (address, bytes, offset, handle, ...)
#define ROLE_UNMAP 37          // (address, bytes)
#define ROLE_RESET 38          // ()
#define ROLE_MEMORY_INFO 39    // (&free, &total)
#define ROLE_TOTAL_MEMORY 40   // (&total, device)
#define ROLE_PROPERTIES 41     // (&properties, device)
#define ROLE_OLD_PROPERTIES 42 // the same, in the layout before HIP 6

// Where those arguments are: in which register, or for an extent in which word of the stack.
#define LAUNCH_KERNEL 0
#define CONFIGURED_KERNEL 1
#define WAITED_STREAM 0
#define COPY_DIRECTION 3
#define REGISTER_POINTER 0
#define REGISTER_BYTES 1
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
#define FREE_STREAM 1
#define RETAIN_OUTPUT 0
#define MAP_ADDRESS 0
#define MAP_BYTES 1
#define MAP_HANDLE 3
#define INFO_FREE 0
#define INFO_TOTAL 1
#define QUERY_OUTPUT 0
