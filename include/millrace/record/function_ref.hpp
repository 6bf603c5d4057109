#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace millrace::detail {

template <class Signature>
class function_ref;

/// A borrowed callable: how typed loops are handed to untyped code without allocating.
template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  template <class F>
    requires(!std::same_as<F, function_ref> && std::invocable<const F&, Args...>)
  function_ref(const F& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const F*>(erased))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace millrace::detail
