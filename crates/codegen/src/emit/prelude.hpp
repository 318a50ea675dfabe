#ifndef STRIDEWISE_PRELUDE
#define STRIDEWISE_PRELUDE
#include <cmath>
#include <cstdint>
#include <optional>

namespace stridewise {
// Python's arithmetic on 64 bits. Where that overflows or has no value, `ok` becomes false.
struct Arithmetic {
  using Int = std::int64_t;
  bool ok = true;

  Int fail() { ok = false; return 0; }
  Int add(Int a, Int b) { Int r; return __builtin_add_overflow(a, b, &r) ? fail() : r; }
  Int sub(Int a, Int b) { Int r; return __builtin_sub_overflow(a, b, &r) ? fail() : r; }
  Int mul(Int a, Int b) { Int r; return __builtin_mul_overflow(a, b, &r) ? fail() : r; }
  Int abs(Int a) { return a < 0 ? sub(0, a) : a; }
  Int min(Int a, Int b) { return a < b ? a : b; }
  Int max(Int a, Int b) { return a < b ? b : a; }
  Int bit_and(Int a, Int b) { return a & b; }
  Int bit_or(Int a, Int b) { return a | b; }
  Int bit_xor(Int a, Int b) { return a ^ b; }
  Int floor_div(Int a, Int b) {
    if (b == 0) return fail();
    if (b == -1) return sub(0, a);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
  }
  Int floor_mod(Int a, Int b) {
    if (b == 0) return fail();
    if (b == -1) return 0;
    return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
  }
  Int pow(Int a, Int b) {
    if (b < 0) return fail();
    Int r = 1;
    for (b = min(b, 64 + b % 2); b > 0; --b) r = mul(r, a);
    return r;
  }

  // `volatile` rounds each result, where a compiler might fuse a product into a sum.
  double finite(double x) { volatile double r = x; return std::isfinite(r) ? r : fail(); }
  double divide(double x, double y) { return y == 0 ? fail() : finite(x / y); }
  double ratio(Int a, Int b) {
    if (max(abs(a), abs(b)) > Int{1} << 53) return fail();
    return divide(static_cast<double>(a), static_cast<double>(b));
  }
  Int whole(double x) { return x >= -0x1p63 && x < 0x1p63 ? static_cast<Int>(x) : fail(); }
};
}  // namespace stridewise
#endif
