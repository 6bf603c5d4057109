// The untyped part of lake/lake.hpp, for the millrace::compiled target.

#include <millrace/lake/impl/lake.ipp>
