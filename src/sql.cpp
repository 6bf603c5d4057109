// The untyped part of sql/sql.hpp, for the millrace::compiled target.

#include <millrace/sql/impl/check_syntax.ipp>
