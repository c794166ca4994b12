// System calls for a child that shares its parent's memory, and so must leave errno alone.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <type_traits>

namespace sluice::supervisor {

#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
constexpr bool kRawCallsSpareErrno = true;
#else
constexpr bool kRawCallsSpareErrno = false;
#endif

inline long raw_call_with_words(long number, long a = 0, long b = 0, long c = 0, long d = 0) {
#if defined(__x86_64__)
  register long fourth asm("r10") = d;
  asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long which asm("x8") = number;
  register long first asm("x0") = a;
  register long second asm("x1") = b;
  register long third asm("x2") = c;
  register long fourth asm("x3") = d;
  asm volatile("svc 0" : "+r"(first) : "r"(which), "r"(second), "r"(third), "r"(fourth) : "memory");
  return first;
#else
  const long result = ::syscall(number, a, b, c, d);
  return result < 0 ? -errno : result;
#endif
}

template <class T>
long as_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

// A failure is the negated error number.
template <class... Arguments>
long raw_call(long number, Arguments... arguments) {
  return raw_call_with_words(number, as_word(arguments)...);
}

}  // namespace sluice::supervisor
