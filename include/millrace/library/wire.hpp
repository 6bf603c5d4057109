#pragma once

// Rows as they travel between tasks. Both ends run the same library, so the bytes say nothing of types.

#include <millrace/library/partial_groups.hpp>
#include <millrace/stream/row_codec.hpp>

namespace millrace::detail {

template <class T>
inline constexpr bool can_travel = is_encodable<T>();
template <class Call>
inline constexpr bool can_travel<unfinished<Call>> = spillable<typename Call::input>;

/// `spare` is room to work in.
template <class T>
void send_value(std::string& out, const T& value, [[maybe_unused]] plain_vector<char>& spare) {
  if constexpr (is_unfinished<T>) {
    auto state = *value.state;
    spare.clear();
    relocator mover(spare);
    mover.move(&state, sizeof state);
    relocate(state, mover);
    put_value(out, std::uint64_t{spare.size()});
    out.append(spare.data(), spare.size());
  } else {
    put_value(out, value);
  }
}

/// It may point into the bytes, or into `memory`.
template <class T>
T receive_value(const char*& at, arena& memory) {
  if constexpr (is_unfinished<T>) {
    using state = std::remove_cvref_t<decltype(*T{}.state)>;
    const auto size = take_value<std::uint64_t>(at, memory);
    auto* const bytes = static_cast<char*>(memory.allocate(size, 16));
    std::memcpy(bytes, std::exchange(at, at + size), size);
    relocator mover(bytes + sizeof(state));
    relocate(*reinterpret_cast<state*>(bytes), mover);
    return {reinterpret_cast<const state*>(bytes)};
  } else {
    return take_value<T>(at, memory);
  }
}

/// The columns `Sent` of a schema, on the wire and as the flow that they come off it as.
template <class Schema, column_set Sent, class Indices = indices_of<Sent>>
struct wire_flow;

template <class Schema, column_set Sent, std::size_t... I>
struct wire_flow<Schema, Sent, std::index_sequence<I...>> {
  using row = tuple<value_at<Schema, I>...>;
  using position = const row*;
  static constexpr bool dense = true;
  static constexpr bool has_pooled_text = (Schema::columns[I].pooled || ...);

  static constexpr message problem = [] {
    message found;
    ((found = can_travel<value_at<Schema, I>> ? found
              : Schema::columns[I].name.empty()
                  ? say("it works on a value that cannot leave its process")
                  : say("\"", Schema::columns[I].name, "\" is a ",
                        type_of<value_at<Schema, I>>.is(kind::text) ? say("std::string_view")
                                                                    : name_of(Schema::columns[I].type),
                        ", which cannot leave its process; convert or drop it")),
     ...);
    return found;
  }();

  template <class Row>
  static void send([[maybe_unused]] std::string& out, [[maybe_unused]] const Row& from,
                   [[maybe_unused]] plain_vector<char>& spare) {
    (send_value<value_at<Schema, I>>(out, from.template get<I>(), spare), ...);
  }

  /// Takes `count` rows. The flow lasts as `scratch` does, and its text as the bytes and `memory` do.
  [[gnu::flatten, gnu::noinline]] static wire_flow receive([[maybe_unused]] const char*& from,
                                                           std::size_t count, arena& scratch,
                                                           [[maybe_unused]] arena& memory) {
    row* const rows = scratch.array<row>(count);
    for (std::size_t i = 0; i < count; ++i)
      rows[i] = row{receive_value<value_at<Schema, I>>(from, memory)...};
    return {rows, count};
  }

  const row* first;
  std::size_t size;

  std::size_t capacity() const { return size; }
  template <std::size_t Column>
  auto get(position of) const {
    constexpr std::size_t place = Sent.rank(Column);
    return at<place>(*of);
  }
  template <class F>
  void for_each(F visit) const {
    for (std::size_t i = 0; i < size; ++i) visit(first + i);
  }
};

}  // namespace millrace::detail
