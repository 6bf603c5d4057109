// The untyped part of text/, for the millrace::compiled target.

#include <millrace/text/impl/json.ipp>
#include <millrace/text/impl/regex.ipp>
#include <millrace/text/impl/time_zones.ipp>
#include <millrace/text/impl/unicode.ipp>
