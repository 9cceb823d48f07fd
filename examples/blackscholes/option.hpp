// European options under the Black-Scholes model, shared by every variant of the example.
#ifndef PERFSCOPE_EXAMPLES_BLACKSCHOLES_OPTION_HPP
#define PERFSCOPE_EXAMPLES_BLACKSCHOLES_OPTION_HPP

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <vector>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define ON_HOST_AND_DEVICE __host__ __device__
#else
#define ON_HOST_AND_DEVICE
#endif

struct Option {
  double spot, strike, years, rate, volatility;
};

struct Price {
  double call, put;
};

ON_HOST_AND_DEVICE inline double normal_cdf(double x) { return 0.5 * std::erfc(-x * M_SQRT1_2); }

ON_HOST_AND_DEVICE inline Price price(const Option& o) {
  const double spread = o.volatility * std::sqrt(o.years);
  const double d1 = (std::log(o.spot / o.strike) + o.rate * o.years) / spread + spread / 2;
  const double d2 = d1 - spread;
  const double strike_today = o.strike * std::exp(-o.rate * o.years);
  return {o.spot * normal_cdf(d1) - strike_today * normal_cdf(d2),
          strike_today * normal_cdf(-d2) - o.spot * normal_cdf(-d1)};
}

/// The first two are textbook cases; the rest sweep a range of markets.
inline std::vector<Option> make_options(std::size_t count) {
  std::vector<Option> options{{100, 100, 1, 0.05, 0.2}, {42, 40, 0.5, 0.1, 0.2}};
  options.reserve(count);
  for (std::size_t i = options.size(); i < count; ++i) {
    const auto step = [i](std::size_t period) {
      return static_cast<double>(i % period) / static_cast<double>(period);
    };
    options.push_back({50 + 100 * step(101), 50 + 100 * step(97), 0.1 + 3 * step(89),
                       0.1 * step(83), 0.1 + 0.5 * step(79)});
  }
  return options;
}

/// Checks the textbook prices, and put-call parity for every option.
inline bool prices_are_right(const std::vector<Option>& options, const Price* prices) {
  const auto near = [](double a, double b, double margin) { return std::abs(a - b) < margin; };
  bool right = near(prices[0].call, 10.4506, 1e-4) && near(prices[0].put, 5.5735, 1e-4) &&
               near(prices[1].call, 4.7594, 1e-4) && near(prices[1].put, 0.8086, 1e-4);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Option& o = options[i];
    const double forward = o.spot - o.strike * std::exp(-o.rate * o.years);
    right = right && near(prices[i].call - prices[i].put, forward, 1e-9);
  }
  if (!right) std::puts("The prices are wrong.");
  return right;
}

#endif
