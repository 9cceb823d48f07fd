// What gcc and clang recorded of their attempts to vectorise loops.

#ifndef PERFSCOPE_TOOLS_INPUT_REMARKS_HPP
#define PERFSCOPE_TOOLS_INPUT_REMARKS_HPP

#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace perfscope::tool {

struct LoopRemark {
  bool is_vectorised = false;   ///< In any of its copies.
  std::string reason;           ///< Why not.
  std::uint64_t last_line = 0;  ///< The furthest that a remark on it names.
};

/// By the file, as the compiler was given it, and the line where the loop starts.
using LoopRemarks = std::map<std::pair<std::string, std::uint64_t>, LoopRemark>;

/// Reads every *.opt-record.json.gz and *.opt.yaml in or beneath `folder`.
LoopRemarks read_remarks(const std::string& folder);

}  // namespace perfscope::tool

#endif
