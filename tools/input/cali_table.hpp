// The rows of a .cali file, summed for each rank, thread and path.
#ifndef PERFSCOPE_TOOLS_INPUT_CALI_TABLE_HPP
#define PERFSCOPE_TOOLS_INPUT_CALI_TABLE_HPP

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <optional>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/detail/base/hash.hpp>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "input/cali_columns.hpp"
#include "input/cali_metadata.hpp"

namespace perfscope::tool::cali {

class Figures {
 public:
  [[nodiscard]] bool has(Role role) const { return known_[index(role)]; }
  /// 0 if it is not known.
  [[nodiscard]] double operator[](Role role) const { return values_[index(role)]; }
  [[nodiscard]] const std::bitset<figure_count>& known() const { return known_; }
  [[nodiscard]] bool empty() const { return known_.none(); }

  /// A file may hold one figure under several names.
  void offer(Role role, double value) {
    if (!has(role)) values_[index(role)] = value;
    known_.set(index(role));
  }

  void add(const Figures& row) {
    for (std::size_t i = 0; i < figure_count; ++i) {
      if (!row.known_[i]) continue;
      const double other = row.values_[i];
      values_[i] = !known_[i]                ? other
                   : i == index(Role::order) ? std::min(values_[i], other)
                   : i == index(Role::ranks) ? std::max(values_[i], other)
                                             : values_[i] + other;
    }
    known_ |= row.known_;
  }

 private:
  static std::size_t index(Role role) { return static_cast<std::size_t>(role); }

  std::array<double, figure_count> values_{};
  std::bitset<figure_count> known_;
};

struct Table {
  static constexpr std::uint32_t outside = 0;  ///< The place of rows with no path.
  static constexpr std::uint64_t no_rank = ~std::uint64_t{0};

  /// A path. Its parent comes before it.
  struct Place {
    std::uint32_t parent = outside;
    std::string_view name;
    Kind kind = Kind::host;
    /// By perfscope's own files, where a transfer has its direction.
    std::string_view
        stated_kind{};  // NOLINT(readability-redundant-member-init): it may be left out.
  };

  struct Cell {
    std::uint64_t rank = no_rank;
    std::string_view thread;
    std::uint32_t place = outside;
    std::uint64_t rows = 0;
    Figures figures;
    std::vector<Metric> metrics;
  };

  [[nodiscard]] bool has(Role role) const { return columns[static_cast<std::size_t>(role)]; }

  std::vector<Place> places{1};
  std::vector<Cell> cells;
  std::bitset<figure_count> columns;  ///< The figures that any row has.
  double most_ranks = 0;              ///< That a row stands for.
  std::optional<Globals> globals;
  std::set<std::string> left_out;  ///< Columns and channels.
  bool is_own = false;             ///< perfscope wrote it.
  bool has_channels = false;
};

inline void add_to_metrics(Metric metric, std::vector<Metric>& metrics) {
  for (Metric& own : metrics) {
    if (own.name == metric.name && own.topic == metric.topic)
      return detail::merging::apply(own.merge, own.value, metric.value);
  }
  metrics.push_back(std::move(metric));
}

/// So that a small file cannot ask for hours of work.
inline constexpr std::size_t most_regions = 50'000'000;

class TableReader {
 public:
  TableReader(std::string_view text, std::string_view path) : records_(text, path) {
    const std::size_t records = Records::usual_records_in(text);
    known_.reserve(records);
    table_.places.reserve(records);
    table_.cells.reserve(records / 2);
    find_place({});
  }

  Table read() && {
    for (;;) {
      switch (records_.next()) {
        case Records::Kind::node: add_node(records_.nodes.back()); break;
        case Records::Kind::row: add_row(); break;
        case Records::Kind::globals:
          add_globals(records_, table_.globals ? *table_.globals : table_.globals.emplace());
          break;
        case Records::Kind::end: return std::move(table_);
      }
    }
  }

 private:
  /// What a node and its ancestors say of a row.
  struct Context {
    std::uint32_t place = Table::outside;
    Kind next_kind = Kind::host;
    std::uint64_t rank = Table::no_rank;
    std::string_view thread, channel, activity, kernel_name, kind;
  };

  struct Known {
    Context context;
    Declared declared;
    Column column;  ///< Of an attribute.
  };

  void add_node(const Node& node) {
    Known& known =
        node.parent != none ? known_.emplace_back(known_[node.parent]) : known_.emplace_back();
    const std::string_view attribute = records_.nodes[node.attribute].data;
    if (node.attribute == name_attribute) {
      known.column = column_of(node, known.declared);
      table_.is_own = table_.is_own || node.data == "perfscope.wall";
    } else if (node.attribute == properties_attribute) {
      if (!parse_whole(node.data, known.declared.properties))
        records_.reject(detail::quoted(node.data) + " is not a set of properties");
    } else if (attribute == "attribute.alias") {
      known.declared.alias = node.data;
    } else if (attribute == "attribute.unit" || attribute == "time.unit") {
      known.declared.unit = node.data;
    } else {
      apply(node, known.context);
    }
  }

  void apply(const Entry& entry, Context& context) {
    const Role role = known_[entry.attribute].column.role;
    if (role == Role::region || role == Role::mpi_region) {
      // The files of perfscope 0.2.0 tell MPI's calls only by their names.
      const bool is_mpi = role == Role::mpi_region || is_mpi_call(entry.data);
      const Kind kind = std::exchange(context.next_kind, Kind::host);
      context.place = find_place({context.place, entry.data, is_mpi ? Kind::mpi : kind});
    } else if (role == Role::rank) {
      if (!parse_whole(entry.data, context.rank))
        records_.reject(detail::quoted(entry.data) + " is not a rank");
    } else if (role == Role::kokkos_type) {
      context.next_kind = entry.data == "kokkos.fence"                         ? Kind::wait
                          : detail::starts_with(entry.data, "kokkos.parallel") ? Kind::kernel
                                                                               : Kind::host;
    }
    if (role == Role::kind) context.kind = detail::trim(entry.data);
    if (role == Role::thread) context.thread = entry.data;
    if (role == Role::channel) context.channel = detail::trim(entry.data);
    if (role == Role::activity) context.activity = entry.data;
    if (role == Role::kernel_name) context.kernel_name = entry.data;
  }

  /// "MPI_Send" is one, and a region that the program calls "MPI_exchange" is not.
  [[nodiscard]] bool is_mpi_call(std::string_view name) const {
    return table_.is_own && name.size() > 5 && detail::starts_with(name, "MPI_") &&
           name[4] >= 'A' && name[4] <= 'Z' && name.find(' ') == std::string_view::npos;
  }

  std::uint32_t find_place(const Table::Place& wanted) {
    std::vector<Table::Place>& places = table_.places;
    const std::size_t found = places_.find_or_add(
        detail::mix(detail::hash(wanted.name), wanted.parent), [&](std::size_t at) {
          return at != Table::outside && places[at].parent == wanted.parent &&
                 places[at].name == wanted.name && places[at].kind == wanted.kind;
        });
    if (found == places.size()) places.push_back(wanted);
    return static_cast<std::uint32_t>(found);
  }

  /// Caliper keeps the process's regions and the thread's in a chain each.
  std::uint32_t join_paths(std::uint32_t outer, std::uint32_t inner) {
    if (outer == Table::outside) return inner;
    std::vector<std::uint32_t> path;
    for (; inner != Table::outside; inner = table_.places[inner].parent) path.push_back(inner);
    if ((joined_ += path.size()) > most_regions)
      records_.reject(
          fmt::format("its paths hold more than the limit of {} regions", most_regions));
    for (auto step = path.rbegin(); step != path.rend(); ++step)
      outer = find_place({outer, table_.places[*step].name, table_.places[*step].kind});
    return outer;
  }

  Context context_of_row() {
    Context whole;
    for (const NodeIndex reference : records_.references) {
      const Context& part = known_[reference].context;
      whole.place = join_paths(whole.place, part.place);
      whole.rank = std::min(whole.rank, part.rank);
      for (const auto text :
           {&Context::thread, &Context::channel, &Context::activity, &Context::kernel_name}) {
        if (!(part.*text).empty()) whole.*text = part.*text;
      }
    }
    for (const Entry& entry : records_.values) {
      if (known_[entry.attribute].column.role >= Role::region) apply(entry, whole);
    }
    return whole;
  }

  [[nodiscard]] std::string heading(NodeIndex attribute) const {
    const std::string_view alias = known_[attribute].declared.alias;
    return unescaped(alias.empty() ? records_.nodes[attribute].data : alias);
  }

  [[noreturn]] void reject_value(const Entry& entry, std::string_view flaw) const {
    records_.reject(fmt::format("{} {}, in the column {}", detail::quoted(entry.data), flaw,
                                detail::quoted(heading(entry.attribute))));
  }

  /// Empty for NaN and infinity, which Caliper writes for 0/0.
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE std::optional<double> number_in(const Entry& entry) const {
    double number = 0;
    if (!parse_decimal(entry.data, number)) reject_value(entry, "is not a number");
    if (!std::isfinite(number)) return std::nullopt;
    return number * known_[entry.attribute].column.scale;
  }

  void add_row() {
    Context context = context_of_row();
    table_.has_channels = table_.has_channels || !context.channel.empty();
    if (!context.channel.empty() && context.channel != "regionprofile") {
      table_.left_out.insert(fmt::format("the {} channel", unescaped(context.channel)));
      return;
    }
    if (context.kind == to_string(Kind::function)) {
      table_.left_out.insert("the sampled functions");
      return;
    }
    if (!context.kind.empty()) table_.places[context.place].stated_kind = context.kind;
    const Figures figures = figures_of_row();
    if (figures.empty()) return;
    table_.columns |= figures.known();
    table_.most_ranks = std::max(table_.most_ranks, figures[Role::ranks]);
    // Work on a GPU stands beneath the region that launched it.
    if (const std::string_view name =
            context.kernel_name.empty() ? context.activity : context.kernel_name;
        !name.empty()) {
      const bool is_copy =
          context.kernel_name.empty() && detail::matches_one({"memcpy", "Copy*", "*_COPY*"}, name);
      context.place = find_place({context.place, name, is_copy ? Kind::transfer : Kind::kernel});
    }
    Table::Cell& cell = find_cell(context);
    if (cell.rows++ == 0) {
      cell.figures = figures;
    } else {
      cell.figures.add(figures);
    }
    if (!has_other_columns_) return;
    for (const Entry& entry : records_.values) {
      const Role role = known_[entry.attribute].column.role;
      if (role == Role::left_out || role == Role::occupancy ||
          (role == Role::metric && !add_metric(entry, cell.metrics)))
        table_.left_out.insert(heading(entry.attribute));
    }
  }

  [[nodiscard]] Figures figures_of_row() {
    Figures figures;
    has_other_columns_ = false;
    for (const Entry& entry : records_.values) {
      const Role role = known_[entry.attribute].column.role;
      has_other_columns_ |=
          role == Role::metric || role == Role::left_out || role == Role::occupancy;
      if (role >= Role::region || figures.has(role)) continue;
      const std::optional<double> number = number_in(entry);
      if (!number) continue;
      if (*number < 0 || (*number >= 0x1p63 && role < Role::flops))
        reject_value(entry, "is out of range");
      figures.offer(role, *number);
    }
    return figures;
  }

  /// False for a fraction or a negative number, which a metric cannot hold.
  bool add_metric(const Entry& entry, std::vector<Metric>& metrics) const {
    const Column& column = known_[entry.attribute].column;
    const std::optional<double> number = number_in(entry);
    if (!number) return true;
    const double whole = std::round(*number);
    if (whole < 0 || whole >= 0x1p64 || (whole != *number && column.unit != Unit::nanoseconds))
      return false;
    Metric metric{"caliper", heading(entry.attribute), column.unit, column.merge,
                  static_cast<std::uint64_t>(whole)};
    if (const std::size_t dot = metric.name.find('.');
        detail::starts_with(records_.nodes[entry.attribute].data, "perfscope.metric.") &&
        dot != std::string::npos) {
      metric.topic = metric.name.substr(0, dot);
      metric.name.erase(0, dot + 1);
    }
    add_to_metrics(std::move(metric), metrics);
    return true;
  }

  Table::Cell& find_cell(const Context& context) {
    std::vector<Table::Cell>& cells = table_.cells;
    const std::uint64_t thread = context.thread.empty() ? 0 : detail::hash(context.thread);
    const std::size_t found =
        cells_.find_or_add(detail::mix(context.rank ^ thread, context.place), [&](std::size_t at) {
          return std::tie(cells[at].rank, cells[at].thread, cells[at].place) ==
                 std::tie(context.rank, context.thread, context.place);
        });
    if (found < cells.size()) return cells[found];
    Table::Cell& added = cells.emplace_back();
    std::tie(added.rank, added.thread, added.place) =
        std::tie(context.rank, context.thread, context.place);
    return added;
  }

  Records records_;
  std::vector<Known> known_{built_in_count};  // Of each node.
  Table table_;
  detail::Index places_, cells_;
  std::size_t joined_ = 0;
  bool has_other_columns_ = false;  // Of the row at hand.
};

}  // namespace perfscope::tool::cali

#endif
