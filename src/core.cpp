// The untyped part of the core, for the millrace::compiled target.

#include <millrace/exec/impl/partitions.ipp>
#include <millrace/exec/impl/row_index.ipp>
#include <millrace/exec/impl/row_store.ipp>
#include <millrace/exec/impl/scheduler.ipp>
#include <millrace/exec/impl/sort.ipp>
#include <millrace/expr/impl/date_format.ipp>
#include <millrace/expr/impl/date_math.ipp>
#include <millrace/expr/impl/map_values.ipp>
#include <millrace/expr/impl/math.ipp>
#include <millrace/expr/impl/statistics.ipp>
#include <millrace/expr/impl/text_edit.ipp>
#include <millrace/expr/impl/text_search.ipp>
#include <millrace/nodes/impl/plan_handle.ipp>
#include <millrace/nodes/impl/report.ipp>
#include <millrace/nodes/impl/run_state.ipp>
#include <millrace/nodes/impl/storage.ipp>
#include <millrace/record/impl/arena.ipp>
#include <millrace/record/impl/buffer.ipp>
#include <millrace/record/impl/calendar.ipp>
#include <millrace/record/impl/column_store.ipp>
#include <millrace/record/impl/convert.ipp>
#include <millrace/record/impl/decimal_math.ipp>
#include <millrace/record/impl/error.ipp>
#include <millrace/record/impl/format.ipp>
#include <millrace/record/impl/parse.ipp>
#include <millrace/record/impl/text_pool.ipp>
