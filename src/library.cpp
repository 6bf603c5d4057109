// The untyped part of library/library.hpp, for the millrace::compiled target.

#include <millrace/library/impl/host.ipp>
#include <millrace/library/impl/library.ipp>
#include <millrace/library/impl/task.ipp>
