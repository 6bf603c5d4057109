// The untyped part of io/parquet.hpp, for the millrace::compiled target.

#include <millrace/io/impl/parquet.ipp>
