// Defines the functions of <caliper/cali-manager.h>.

#include <caliper/cali-manager.h>

#include <new>

#include "channels.hpp"
#include "configuration.hpp"

namespace cali {

using perfscope::caliper::Channels;
using perfscope::caliper::Configuration;
using perfscope::detail::run_guarded;
using perfscope::detail::TextView;

bool ConfigManager::add(const char* configuration) noexcept {
  bool understood = false;
  run_guarded([&] {
    const Configuration added =
        perfscope::caliper::parse(configuration != nullptr ? configuration : "", default_output_);
    report_problems(added);
    outputs_.insert(outputs_.end(), added.outputs.begin(), added.outputs.end());
    understood = added.errors.empty();
    if (!understood) error_ = added.errors.front();
  });
  return understood;
}

void ConfigManager::set_default_parameter(const char* key, const char* value) noexcept {
  run_guarded([&] {
    Configuration problems;
    read_option(TextView(key).text, TextView(value).text, default_output_, problems);
    report_problems(problems);
  });
}

void ConfigManager::start() noexcept {
  perfscope::caliper::read_environment_once();
  if (outputs_.empty()) return;
  Channels::change([&](Channels& channels) {
    if (running_) channels.stop();  // More may have been added since.
    channels.start_afresh(outputs_);
  });
  running_ = true;
}

void ConfigManager::stop() noexcept {
  if (running_) Channels::change([](Channels& channels) { channels.stop(); });
  running_ = false;
}

void ConfigManager::flush() noexcept {
  if (!outputs_.empty()) Channels::change([&](Channels& channels) { channels.flush(outputs_); });
}

namespace {

/// Does nothing to a manager that was deleted, or for which there was no memory.
template <class Method, class... Arguments>
void call(cali_ConfigManager* self, Method method, Arguments... arguments) noexcept {
  if (self->manager != nullptr) (static_cast<ConfigManager*>(self->manager)->*method)(arguments...);
}

}  // namespace
}  // namespace cali

using cali::ConfigManager;

cali_ConfigManager* cali_ConfigManager_new(cali_ConfigManager* self) {
  self->manager = new (std::nothrow) ConfigManager;
  return self;
}

void cali_ConfigManager_delete(cali_ConfigManager* self) {
  delete static_cast<ConfigManager*>(self->manager);
  self->manager = nullptr;
}

void cali_ConfigManager_add(cali_ConfigManager* self, const char* configuration) {
  cali::call(self, &ConfigManager::add, configuration);
}

void cali_ConfigManager_set_default_parameter(cali_ConfigManager* self, const char* key,
                                              const char* value) {
  cali::call(self, &ConfigManager::set_default_parameter, key, value);
}

bool cali_ConfigManager_error(cali_ConfigManager* self) {
  return self->manager == nullptr || static_cast<ConfigManager*>(self->manager)->error();
}

void cali_ConfigManager_start(cali_ConfigManager* self) { cali::call(self, &ConfigManager::start); }
void cali_ConfigManager_stop(cali_ConfigManager* self) { cali::call(self, &ConfigManager::stop); }
void cali_ConfigManager_flush(cali_ConfigManager* self) { cali::call(self, &ConfigManager::flush); }
