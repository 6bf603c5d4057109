// The untyped part of kafka/kafka.hpp, for the millrace::compiled target.

#include <millrace/kafka/impl/kafka.ipp>
