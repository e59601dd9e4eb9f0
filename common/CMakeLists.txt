file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hiperr_common STATIC ${sources})
hiperr_target(hiperr_common)
