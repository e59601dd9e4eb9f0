#pragma once

// A symbol as a person would say it: demangled, without return type, parameters or template arguments, as in
// "rocprim::detail::scan_impl<...>". Interned.
const char *short_function_name(const char *symbol);

// The whole name of a type, from the one that its RTTI holds; NULL if that is none. To be freed.
char *demangled_type(const char *rtti_name);
