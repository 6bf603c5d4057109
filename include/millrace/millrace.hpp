#pragma once

// The DSL. Files and the lake have headers of their own, under io/ and lake/.

#include <millrace/expr/aggregates.hpp>
#include <millrace/expr/arithmetic.hpp>
#include <millrace/expr/call.hpp>
#include <millrace/expr/column.hpp>
#include <millrace/expr/comparison.hpp>
#include <millrace/expr/logic.hpp>
#include <millrace/expr/nulls.hpp>
#include <millrace/nodes/aggregate.hpp>
#include <millrace/nodes/collect.hpp>
#include <millrace/nodes/drop.hpp>
#include <millrace/nodes/filter.hpp>
#include <millrace/nodes/input.hpp>
#include <millrace/nodes/join.hpp>
#include <millrace/nodes/output.hpp>
#include <millrace/nodes/select.hpp>
#include <millrace/nodes/transform.hpp>
#include <millrace/record/decimal.hpp>
#include <millrace/record/format.hpp>
#include <millrace/record/table.hpp>
