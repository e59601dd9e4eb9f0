file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hiperr_core STATIC ${sources})
hiperr_target(hiperr_core)
