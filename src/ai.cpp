// The untyped part of ai/, for the millrace::compiled target.

#include <millrace/ai/impl/model.ipp>
