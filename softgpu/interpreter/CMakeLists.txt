function(interpreter_target name)
  hiperr_target(${name})
  # Handlers end in tail calls, and must round each operation by itself. Both hold in every type of build.
  target_compile_options(${name} PRIVATE $<IF:$<CONFIG:Debug>,-O1,-O2> -foptimize-sibling-calls -ffp-contract=off
    -fno-math-errno -fno-trapping-math)
endfunction()

add_library(hiperr_interpreter STATIC
  address_space.c decoded_code.c decoder.c disassembler.c grid.c instruction.c kernel.c opcodes.c targets.c
  translation.c turn.c wave.c workgroup.c
  checks/bounds.c checks/lds_log.c checks/polls.c checks/races.c checks/speculation.c)
interpreter_target(hiperr_interpreter)
target_link_libraries(hiperr_interpreter PRIVATE m pthread ${CMAKE_DL_LIBS})

# Nothing refers to a family by name, so a linker would leave it in the archive: users get the objects.
function(add_families kind)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  list(TRANSFORM arg_SOURCES PREPEND families/)
  set(name hiperr_interpreter_${kind})
  add_library(${name} OBJECT ${arg_SOURCES})
  interpreter_target(${name})
  target_compile_definitions(${name} PRIVATE OPCODE_SECTION="${kind}_opcodes")
  # Tracking the variables of unrolled loops would double the time to build them.
  target_compile_options(${name} PRIVATE -g1 ${arg_OPTIONS})
  target_sources(hiperr_interpreter INTERFACE $<TARGET_OBJECTS:${name}>)
  add_dependencies(hiperr_interpreter ${name})
endfunction()

add_families(common SOURCES
  accesses.c atomics.c control.c lds.c matrix_shapes.c memory.c modifiers.c packed.c scalar.c scalar_floats.c scalar_memory.c
  shuffles.c status.c)

set(loops_over_lanes
  bits.c comparisons.c conversions.c division.c dot_products.c floats.c integers.c lanes.c lds_watch.c
  matrices.c transcendentals.c transfers.c)
set(is_fast $<NOT:$<CONFIG:Debug>>)
# Sanitizers take minutes to instrument these loops, which neither allocate nor lock. Nor need they be fast there.
add_families(baseline SOURCES ${loops_over_lanes} OPTIONS $<${is_fast}:-ftree-vectorize> -fno-sanitize=all)
if(NOT HIPERR_SANITIZE)
  add_families(avx2 SOURCES ${loops_over_lanes} OPTIONS $<${is_fast}:-O3> -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
endif()
