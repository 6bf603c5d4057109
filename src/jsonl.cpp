// The untyped part of io/jsonl.hpp, for the millrace::compiled target.

#include <millrace/io/impl/jsonl.ipp>
