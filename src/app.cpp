// The untyped part of app/app.hpp, for the millrace::compiled target.

#include <millrace/app/impl/app.ipp>
#include <millrace/app/impl/schedule.ipp>
