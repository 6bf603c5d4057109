// The untyped part of io/csv.hpp, for the millrace::compiled target.

#include <millrace/io/impl/csv.ipp>
#include <millrace/io/impl/struct_for.ipp>
