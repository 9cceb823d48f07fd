#ifndef PERFSCOPE_TOOLS_SUPPORT_SCRATCH_FOLDER_HPP
#define PERFSCOPE_TOOLS_SUPPORT_SCRATCH_FOLDER_HPP

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/error.hpp"

namespace perfscope::tool {

/// A private folder that lasts as long as this object.
struct ScratchFolder {
  explicit ScratchFolder(const std::filesystem::path& home = std::filesystem::temp_directory_path())
      : path(std::filesystem::absolute(home) / "perfscope-XXXXXX") {
    if (mkdtemp(path.data()) == nullptr) reject_file(path, system_message(errno));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path;
};

}  // namespace perfscope::tool

#endif
