// The untyped part of stream/stream.hpp, for the millrace::compiled target.

#include <millrace/stream/impl/circuit.ipp>
#include <millrace/stream/impl/row_codec.ipp>
#include <millrace/stream/impl/rules.ipp>
#include <millrace/stream/impl/state.ipp>
#include <millrace/stream/impl/tallies.ipp>
