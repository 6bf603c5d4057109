#pragma once

#include <cstddef>
#include <string_view>

namespace millrace::detail {

/// Text composed at compile time for a static_assert. What does not fit is cut.
struct message {
  static constexpr std::size_t capacity = 600;
  char letters[capacity + 1]{};
  std::size_t length = 0;

  constexpr const char* data() const { return letters; }
  constexpr std::size_t size() const { return length; }
  constexpr bool empty() const { return length == 0; }
  constexpr std::string_view view() const { return {letters, length}; }

  constexpr void add(std::string_view part) {
    for (const char letter : part) {
      if (length < capacity) letters[length++] = letter;
    }
  }
  constexpr void add(const message& part) { add(part.view()); }
  constexpr void add(std::size_t number) {
    std::size_t place = 1;
    while (number / place >= 10) place *= 10;
    for (; place > 0; place /= 10) add(std::string_view("0123456789").substr(number / place % 10, 1));
  }
};

template <class... Parts>
constexpr message say(const Parts&... parts) {
  message whole;
  (whole.add(parts), ...);
  return whole;
}

/// Returned in place of a result when the user's pipeline is wrong. It travels up to the function that the
/// user called, which reports it once.
template <message Text>
struct mistake {
  static constexpr message complaint = Text;
};

template <class T>
concept mistaken = requires { T::complaint; };

template <class... T>
inline constexpr bool any_mistaken = (mistaken<T> || ...);

template <class First, class... Rest>
constexpr auto first_mistake() {
  if constexpr (mistaken<First>) {
    return First{};
  } else {
    return first_mistake<Rest...>();
  }
}

}  // namespace millrace::detail
