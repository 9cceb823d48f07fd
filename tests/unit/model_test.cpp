// Random scopes, threads, snapshots and resets, against a reference that keeps every call.
#include <algorithm>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <thread>
#include <vector>

#include "recording.hpp"

namespace {

/// A thread that does one thing at a time, when told to.
class Actor {
 public:
  Actor() = default;
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  ~Actor() {
    run([this] { done_ = true; });
    thread_.join();
  }

  void run(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    job_ = std::move(job);
    changed_.notify_all();
    changed_.wait(lock, [this] { return !job_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;
  bool done_ = false;
  std::thread thread_{[this] {
    for (std::unique_lock lock(mutex_); !done_; changed_.notify_all()) {
      changed_.wait(lock, [this] { return static_cast<bool>(job_); });
      std::exchange(job_, nullptr)();
    }
  }};
};

struct ReferenceCall {
  std::string path;
  std::string nested_in;  // The parent's path, if the call ran inside it on the same thread.
  int thread = 0;
  std::uint64_t begin = 0;
  std::optional<std::uint64_t> end;
  std::uint64_t items = 0;
};

struct ReferenceRegion {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> calls;
  std::set<int> threads;
  std::uint64_t total = 0, in_children = 0, items = 0, open = 0, max = 0;

  std::uint64_t wall() {
    std::sort(calls.begin(), calls.end());
    std::uint64_t sum = 0;
    std::uint64_t reached = 0;
    for (const auto& [begin, end] : calls) {
      if (end > reached) sum += end - std::max(begin, reached);
      reached = std::max(reached, end);
    }
    return sum;
  }
};

class Model : public Recording, public testing::WithParamInterface<unsigned> {
 protected:
  struct Frame {
    std::shared_ptr<ReferenceCall> call;
    std::unique_ptr<perfscope::Scope> scope;  // Null for begin_region.
    perfscope::Parent handle;
  };
  struct Worker {
    int id = 0;
    std::vector<Frame> stack;
    std::unique_ptr<Actor> actor;
  };

  void open(Worker& worker) {
    const std::string name(1, static_cast<char>('a' + random_() % 3));
    const Frame* const outer = worker.stack.empty() ? nullptr : &worker.stack.back();
    const Worker& other = workers_[random_() % workers_.size()];
    const bool adopted = random_() % 4 == 0 && !other.stack.empty();
    const Frame* const parent = adopted ? &other.stack.back() : outer;

    Frame frame{std::make_shared<ReferenceCall>(), nullptr, {}};
    frame.call->path = parent != nullptr ? parent->call->path + "/" + name : name;
    if (parent != nullptr && parent == outer) frame.call->nested_in = parent->call->path;
    frame.call->thread = worker.id;
    frame.call->begin = now;
    if (adopted) {
      frame.scope = std::make_unique<perfscope::Scope>(name, parent->handle);
    } else if (random_() % 3 == 0) {
      perfscope::begin_region(name);
    } else {
      frame.scope = std::make_unique<perfscope::Scope>(name);
      frame.scope->add_items(frame.call->items = 1 + random_() % 9);
    }
    frame.handle = perfscope::current();
    calls_.push_back(frame.call);
    worker.stack.push_back(std::move(frame));
  }

  static void close(Worker& worker) {
    const Frame& frame = worker.stack.back();
    frame.call->end = now;
    if (!frame.scope) perfscope::end_region(frame.call->path.substr(frame.call->path.size() - 1));
    worker.stack.pop_back();
  }

  void replace(Worker& worker) {
    if (worker.actor) {
      worker.actor->run([&] {
        while (!worker.stack.empty()) close(worker);
      });
    }
    worker.actor = std::make_unique<Actor>();
    worker.id = ++threads_;
  }

  void reset() {
    perfscope::reset();
    calls_.erase(std::remove_if(calls_.begin(), calls_.end(), [](auto& each) { return each->end; }),
                 calls_.end());
    for (const auto& each : calls_) {
      each->begin = now;
      each->items = 0;
    }
  }

  [[nodiscard]] std::map<std::string, ReferenceRegion> reference() const {
    std::map<std::string, ReferenceRegion> regions;
    for (const auto& each : calls_) {
      const std::uint64_t length = each->end.value_or(now) - each->begin;
      ReferenceRegion& region = regions[each->path];
      region.calls.emplace_back(each->begin, each->begin + length);
      region.threads.insert(each->thread);
      region.total += length;
      region.max = std::max(region.max, length);
      region.items += each->items;
      region.open += each->end ? 0U : 1U;
      if (!each->nested_in.empty()) regions[each->nested_in].in_children += length;
      for (std::size_t size = 1; size < each->path.size(); size += 2)
        regions[each->path.substr(0, size)];
    }
    return regions;
  }

  void compare() const {
    std::map<std::string, ReferenceRegion> expected = reference();
    const perfscope::Profile profile = perfscope::snapshot();
    ASSERT_EQ(profile.regions.size(), expected.size());
    ASSERT_THAT(profile.notes, testing::IsEmpty());
    for (const perfscope::Region& region : profile.regions) {
      SCOPED_TRACE(path_of(profile, region));
      ReferenceRegion& model = expected.at(path_of(profile, region));
      const auto ticks = [](perfscope::Duration time) {
        return static_cast<std::uint64_t>(time.count());
      };
      ASSERT_TRUE(!region.parent || *region.parent < region.id);
      ASSERT_EQ(region.calls, model.calls.size());
      ASSERT_EQ(region.open_calls, model.open);
      ASSERT_EQ(ticks(region.host.total), model.total);
      ASSERT_EQ(ticks(region.host.self), model.total - model.in_children);
      ASSERT_EQ(ticks(region.host.max), model.max);
      ASSERT_EQ(region.items.value_or(0), model.items);
      ASSERT_LE(region.threads, model.threads.size());
      ASSERT_EQ(region.threads > 0, !model.threads.empty());
      if (region.calls > 0 && region.calls <= 128) {
        ASSERT_EQ(ticks(region.host.wall.value_or(-1ns)), model.wall());
      }
    }
  }

  std::mt19937 random_{GetParam()};
  std::vector<Worker> workers_{3};
  std::vector<std::shared_ptr<ReferenceCall>> calls_;
  int threads_ = 0;
};

TEST_P(Model, AgreesWithTheRecorder) {
  for (Worker& worker : workers_) replace(worker);
  for (int step = 0; step < 600 && !HasFailure(); ++step) {
    Worker& worker = workers_[random_() % workers_.size()];
    const auto choice = random_() % 100;
    pass(random_() % 1000);
    if (choice < 40 && worker.stack.size() < 4) {
      worker.actor->run([&] { open(worker); });
    } else if (choice < 85 && !worker.stack.empty()) {
      worker.actor->run([&] { close(worker); });
    } else if (choice >= 85 && choice < 89) {
      worker.actor->run([&] {
        for (auto calls = random_() % 400; calls > 0; --calls) {
          open(worker);
          pass(random_() % 100);
          close(worker);
        }
      });
    } else if (choice >= 89 && choice < 92) {
      replace(worker);
    } else if (choice == 92) {
      reset();
    } else if (choice > 92) {
      compare();
    }
  }
  for (Worker& worker : workers_) replace(worker);
  compare();
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range(1U, 9U));

}  // namespace
