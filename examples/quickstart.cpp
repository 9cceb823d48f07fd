#include <perfscope.hpp>
#include <thread>

void work(const char* name, int milliseconds) {
  PERFSCOPE_SCOPE(name);
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

int main() {
  for (int step = 0; step < 20; ++step) {
    PERFSCOPE_SCOPE("step");
    work("assemble", 2);
    work("solve", step == 0 ? 40 : 5);
  }
}
