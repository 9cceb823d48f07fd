/* Caliper's ConfigManager, which here chooses perfscope's outputs. */

#ifndef PERFSCOPE_COMPAT_CALIPER_CALI_MANAGER_H
#define PERFSCOPE_COMPAT_CALIPER_CALI_MANAGER_H

#ifdef __cplusplus

#include <string>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): it has to compile as C++11.
namespace cali {

class ConfigManager {
 public:
  ConfigManager() = default;
  explicit ConfigManager(const char* configuration) { add(configuration); }

  /// Takes what CALI_CONFIG does. What is understood applies even if the result is false.
  bool add(const char* configuration) noexcept;
  /// For the configurations that are added later.
  void set_default_parameter(const char* key, const char* value) noexcept;

  bool error() const noexcept { return !error_.empty(); }
  std::string error_msg() const { return error_; }

  void start() noexcept;
  void stop() noexcept;
  void flush() noexcept;

 private:
  std::vector<std::string> outputs_;
  std::string default_output_;
  std::string error_;
  bool running_ = false;
};

}  // namespace cali
// NOLINTEND(modernize-use-nodiscard)

extern "C" {
#else
#include <stdbool.h>
#endif

/* NOLINTNEXTLINE(modernize-use-using): this is C. */
typedef struct {
  void* manager;
} cali_ConfigManager;

cali_ConfigManager* cali_ConfigManager_new(cali_ConfigManager* self);
void cali_ConfigManager_delete(cali_ConfigManager* self);
void cali_ConfigManager_add(cali_ConfigManager* self, const char* configuration);
void cali_ConfigManager_set_default_parameter(cali_ConfigManager* self, const char* key,
                                              const char* value);
bool cali_ConfigManager_error(cali_ConfigManager* self);
void cali_ConfigManager_start(cali_ConfigManager* self);
void cali_ConfigManager_stop(cali_ConfigManager* self);
void cali_ConfigManager_flush(cali_ConfigManager* self);

#ifdef __cplusplus
}
#endif

#endif
