// Part of the untyped code of lake/lake.hpp, for the millrace::compiled target.

#include <millrace/lake/impl/transforms.ipp>
