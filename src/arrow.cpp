// The untyped part of io/arrow.hpp, for the millrace::compiled target.

#include <millrace/io/impl/arrow.ipp>
