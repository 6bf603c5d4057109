// The hash tables for the commonest keys, for the millrace::compiled target.

#include <millrace/exec/group_table.hpp>
#include <millrace/exec/join_table.hpp>

namespace millrace::detail {

template class group_table<tuple<>>;
template class group_table<tuple<text>>;
template class group_table<tuple<maybe<text>>>;
template class group_table<tuple<pooled_text>>;
template class group_table<tuple<maybe<pooled_text>>>;
template class group_table<tuple<std::int32_t>>;
template class group_table<tuple<std::int64_t>>;
template class join_table<tuple<text>>;
template class join_table<tuple<std::int32_t>>;
template class join_table<tuple<std::int64_t>>;

}  // namespace millrace::detail
