// The untyped part of spilling, for the millrace::compiled target.

#include <millrace/exec/impl/external_sort.ipp>
#include <millrace/exec/impl/join_spill.ipp>
#include <millrace/exec/impl/memory_budget.ipp>
#include <millrace/exec/impl/sorted_pages.ipp>
#include <millrace/exec/impl/spill.ipp>
