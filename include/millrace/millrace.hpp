#pragma once

// The DSL. Files, the lake and models have headers of their own, under io/, lake/ and ai/.

#include <millrace/expr/aggregates.hpp>
#include <millrace/expr/arithmetic.hpp>
#include <millrace/expr/call.hpp>
#include <millrace/expr/cast.hpp>
#include <millrace/expr/column.hpp>
#include <millrace/expr/comparison.hpp>
#include <millrace/expr/conditional.hpp>
#include <millrace/expr/date_format.hpp>
#include <millrace/expr/date_math.hpp>
#include <millrace/expr/date_parts.hpp>
#include <millrace/expr/lists.hpp>
#include <millrace/expr/logic.hpp>
#include <millrace/expr/map_values.hpp>
#include <millrace/expr/math.hpp>
#include <millrace/expr/nulls.hpp>
#include <millrace/expr/statistics.hpp>
#include <millrace/expr/text_edit.hpp>
#include <millrace/expr/text_search.hpp>
#include <millrace/expr/window_functions.hpp>
#include <millrace/nodes/aggregate.hpp>
#include <millrace/nodes/append.hpp>
#include <millrace/nodes/branch.hpp>
#include <millrace/nodes/cache.hpp>
#include <millrace/nodes/collect.hpp>
#include <millrace/nodes/distinct.hpp>
#include <millrace/nodes/drop.hpp>
#include <millrace/nodes/explain.hpp>
#include <millrace/nodes/explode.hpp>
#include <millrace/nodes/filter.hpp>
#include <millrace/nodes/hierarchy.hpp>
#include <millrace/nodes/index.hpp>
#include <millrace/nodes/input.hpp>
#include <millrace/nodes/join.hpp>
#include <millrace/nodes/limit.hpp>
#include <millrace/nodes/order_by.hpp>
#include <millrace/nodes/output.hpp>
#include <millrace/nodes/param.hpp>
#include <millrace/nodes/pivot.hpp>
#include <millrace/nodes/prepare.hpp>
#include <millrace/nodes/scalar.hpp>
#include <millrace/nodes/select.hpp>
#include <millrace/nodes/transform.hpp>
#include <millrace/nodes/update.hpp>
#include <millrace/nodes/window.hpp>
#include <millrace/record/decimal.hpp>
#include <millrace/record/format.hpp>
#include <millrace/record/table.hpp>

// Functions that need a library. Linking millrace::text defines this.
#ifdef MILLRACE_TEXT
#include <millrace/text/json.hpp>
#include <millrace/text/regex.hpp>
#include <millrace/text/time_zones.hpp>
#include <millrace/text/unicode.hpp>
#endif
