#include "input/remarks.hpp"

#include <simdjson.h>
#include <yaml.h>

#include <filesystem>
#include <memory>
#include <perfscope/detail/text/code_names.hpp>

#include "input/file.hpp"
#include "support/progress.hpp"

namespace perfscope::tool {
namespace {

using detail::starts_with;

/// Without the words that only repeat the verdict, and gcc's dump of the statement.
std::string plain_reason(std::string_view text) {
  for (const std::string_view start :
       {"loop not vectorized: ", "not vectorized: ", "not vectorized, "}) {
    if (starts_with(text, start)) text.remove_prefix(start.size());
  }
  text = text.substr(0, text.find('\n'));
  return std::string(text.substr(0, text.find_last_not_of(" .:") + 1));
}

/// A loop has a scope with a brief failure for each vector size, then the last one's in full, and
/// then the outcome. The last size is the least likely, so if it failed otherwise the first counts.
class GccRecords {
 public:
  explicit GccRecords(LoopRemarks& loops) : loops_(loops) {}

  void read(const std::string& path) {
    simdjson::dom::array records;
    std::string buffer;
    const std::string_view text = read_file(path, buffer);
    if (parser_.parse(text.data(), text.size()).at(2).get(records) != simdjson::SUCCESS)
      reject_file(path, "it is not a record from gcc's -fsave-optimization-record");
    std::vector<std::string> failures;
    std::string last_message;
    LoopRemarks::key_type last_place;
    for (const simdjson::dom::element record : records) {
      const std::string message = message_of(record);
      const auto place = place_of(record);
      if (starts_with(message, "=== analyze_loop_nest")) failures = failures_in(record);
      if (place.second > 0 && starts_with(message, "loop vectorized"))
        loops_[place].is_vectorised = true;
      if (place.second > 0 && starts_with(message, "couldn't vectorize loop")) {
        LoopRemark& loop = loops_[place];
        const bool is_same = failures.empty() || failures.front() == failures.back();
        if (loop.reason.empty())
          loop.reason = plain_reason(is_same ? last_message : failures.front());
        if (last_place.first == place.first)
          loop.last_line = std::max(loop.last_line, last_place.second);
      }
      last_message = is(record, "failure") ? message : "";
      last_place = place;
    }
  }

 private:
  static std::vector<std::string> failures_in(simdjson::dom::element scope) {
    std::vector<std::string> failures;
    simdjson::dom::array children;
    if (scope["children"].get(children) != simdjson::SUCCESS) return failures;
    for (const simdjson::dom::element child : children) {
      if (is(child, "failure") && !message_of(child).empty()) failures.push_back(message_of(child));
    }
    return failures;
  }

  static bool is(simdjson::dom::element record, std::string_view kind) {
    std::string_view own;
    return record["kind"].get(own) == simdjson::SUCCESS && own == kind;
  }

  static std::string message_of(simdjson::dom::element record) {
    std::string message;
    simdjson::dom::array parts;
    if (record["message"].get(parts) != simdjson::SUCCESS) return message;
    for (const simdjson::dom::element part : parts) {
      std::string_view text;
      if (part.get(text) == simdjson::SUCCESS) {
        message += text;
      } else if (part["stmt"].get(text) == simdjson::SUCCESS &&
                 starts_with(message, "statement clobbers")) {
        const std::string_view call = text.substr(0, text.find(" ("));
        return detail::concatenate("it calls ", call.substr(call.rfind(' ') + 1));
      } else {
        break;
      }
    }
    return message;
  }

  static LoopRemarks::key_type place_of(simdjson::dom::element record) {
    std::string_view file;
    std::uint64_t line = 0;
    if (record["location"]["file"].get(file) != simdjson::SUCCESS ||
        record["location"]["line"].get(line) != simdjson::SUCCESS)
      return {};
    return {std::string(file), line};
  }

  LoopRemarks& loops_;
  simdjson::dom::parser parser_;
};

/// A document for each remark. Those that give reasons come before the one with the outcome.
class ClangRecords {
 public:
  explicit ClangRecords(LoopRemarks& loops) : loops_(loops) {}

  void read(const std::string& path) {
    if (std::filesystem::is_empty(path)) return;
    const std::string_view text = read_file(path, buffer_);
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parsing(&parser,
                                                                           &yaml_parser_delete);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
    for (;;) {
      if (yaml_parser_load(&parser, &document_) == 0)
        reject_file(
            path,
            fmt::format("line {} is not YAML, as clang's -fsave-optimization-record writes it",
                        parser.problem_mark.line + 1));
      const std::unique_ptr<yaml_document_t, void (*)(yaml_document_t*)> loaded(
          &document_, &yaml_document_delete);
      const yaml_node_t* const remark = yaml_document_get_root_node(&document_);
      if (remark == nullptr) return;
      if (text_of(find(remark, "Pass")) == "loop-vectorize") add(remark);
    }
  }

 private:
  static std::string_view text_of(const yaml_node_t* node) {
    if (node == nullptr || node->type != YAML_SCALAR_NODE) return {};
    return {reinterpret_cast<const char*>(node->data.scalar.value), node->data.scalar.length};
  }

  const yaml_node_t* node(int id) { return yaml_document_get_node(&document_, id); }

  const yaml_node_t* find(const yaml_node_t* map, std::string_view key) {
    if (map == nullptr || map->type != YAML_MAPPING_NODE) return nullptr;
    for (const auto* pair = map->data.mapping.pairs.start; pair != map->data.mapping.pairs.top;
         ++pair) {
      if (text_of(node(pair->key)) == key) return node(pair->value);
    }
    return nullptr;
  }

  std::string message_of(const yaml_node_t* remark) {
    std::string message;
    const yaml_node_t* const parts = find(remark, "Args");
    if (parts == nullptr || parts->type != YAML_SEQUENCE_NODE) return message;
    for (const auto* part = parts->data.sequence.items.start;
         part != parts->data.sequence.items.top; ++part)
      message += text_of(find(node(*part), "String"));
    return message;
  }

  void add(const yaml_node_t* remark) {
    const yaml_node_t* const location = find(remark, "DebugLoc");
    const LoopRemarks::key_type place{
        text_of(find(location, "File")),
        detail::parse_count(text_of(find(location, "Line"))).value_or(0)};
    const std::string_view name = text_of(find(remark, "Name"));
    const std::string_view tag = reinterpret_cast<const char*>(remark->tag);
    if (starts_with(tag, "!Analysis")) {
      if (reason_.empty()) reason_ = plain_reason(message_of(remark));
      reason_at_ = place;
      return;
    }
    if (place.second > 0 && !starts_with(name, "Interleaving")) {
      LoopRemark& loop = loops_[place];
      loop.is_vectorised = loop.is_vectorised || name == "Vectorized";
      if (loop.reason.empty())
        loop.reason = name != "MissedDetails" && tag == "!Missed" ? plain_reason(message_of(remark))
                                                                  : reason_;
      if (reason_at_.first == place.first)
        loop.last_line = std::max(loop.last_line, reason_at_.second);
    }
    reason_.clear();
    reason_at_ = {};
  }

  LoopRemarks& loops_;
  std::string buffer_;
  yaml_document_t document_{};
  std::string reason_;
  LoopRemarks::key_type reason_at_;
};

}  // namespace

LoopRemarks read_remarks(const std::string& folder) {
  namespace fs = std::filesystem;
  LoopRemarks loops;
  GccRecords gcc(loops);
  ClangRecords clang(loops);
  Progress progress;
  bool has_files = false;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const std::string path = entry.path();
    const bool is_gccs = detail::iends_with(path, ".opt-record.json.gz");
    if (!entry.is_regular_file() || !(is_gccs || detail::iends_with(path, ".opt.yaml"))) continue;
    progress.show("reading " + path);
    is_gccs ? gcc.read(path) : clang.read(path);
    has_files = true;
  }
  if (!has_files)
    reject_file(folder,
                "it holds no *.opt-record.json.gz or *.opt.yaml; compile with -g "
                "-fsave-optimization-record");
  return loops;
}

}  // namespace perfscope::tool
