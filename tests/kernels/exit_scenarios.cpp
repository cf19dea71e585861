// Ways for a process to end while the runtime is in use. Usage: exit-scenarios NAME [gpu]
// Each prints what it saw, and the sanitizers watch for the rest.
#include "kernels/multi_tensor.h"
#include "runtime_shim/cpu.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace {

constexpr hw_context host = {HW_CPU, 0};
constexpr int64_t count = 1 << 18;
hw_context device = host;
hw_stream *stream, *host_stream;
hw_event *event;
void *memory;
std::atomic<int> tasks_done;

void must(hw_status status) {
    if (status != HW_OK) {
        printf("failed: %s\n", hw_last_error());
        fflush(stdout);
        _exit(1);
    }
}

hw_status scale(hw_stream *on, void *data) {
    const hw_tensor tensor = {data, count, HW_F32, hw_stream_context(on)};
    const hw_scale_args args = {sizeof args, {&tensor, 1}, {&tensor, 1}, 0.5, nullptr, 0};
    return hw_scale(on, &args);
}

void slow_task(void *) {
    usleep(20000);
    tasks_done++;
}

void start_work() {
    must(hw_stream_create(device, 0, &stream));
    must(hw_stream_create(host, 0, &host_stream));
    must(hw_event_create(device, &event));
    must(hw_alloc(device, count * sizeof(float), &memory));
    must(hw_fill(stream, memory, 0, count * sizeof(float)));
    for (int i = 0; i < 5; i++) {
        must(hw_cpu_enqueue(host_stream, slow_task, nullptr));
        must(scale(stream, memory));
    }
    must(hw_event_record(event, stream));
}

void use_then_release() {
    const hw_status status = scale(stream, memory);
    const hw_status waited = hw_stream_synchronize(stream);
    must(hw_stream_destroy(stream));
    must(hw_stream_destroy(host_stream));
    must(hw_event_destroy(event));
    must(hw_free(device, memory));
    const bool refused = status == HW_ERROR_SHUTDOWN && waited == HW_ERROR_SHUTDOWN;
    printf("%d tasks done, %s\n", tasks_done.load(),
           refused                              ? "refused"
           : status == HW_OK && waited == HW_OK ? "served"
                                                : "broken");
}

struct Owner {
    ~Owner() { use_then_release(); }
};

void early_handler() {
    atexit(use_then_release);
    start_work();
}

void late_handler() {
    start_work();
    atexit(use_then_release);
}

void early_static() {
    static Owner owner;
    start_work();
}

void late_static() {
    start_work();
    static Owner owner;
}

void explicit_shutdown() {
    start_work();
    hw_shutdown();
    hw_shutdown();
    use_then_release();
}

// exit() on another thread, so that only the exit handler drains.
void exit_from_thread() {
    atexit(use_then_release);
    start_work();
    std::thread([] { exit(0); }).join();
}

// The task's static is younger than the library's exit handler, and so is destroyed before it runs.
void task_uses_static() {
    start_work();
    static std::vector<int> table(1000, 1);
    const auto task = [](void *) { printf("table holds %d\n", table.at(999)); };
    must(hw_cpu_enqueue(host_stream, task, nullptr));
}

void task_queues_more() {
    atexit([] { printf("%d tasks done\n", tasks_done.load()); });
    start_work();
    const auto task = [](void *) { must(hw_cpu_enqueue(host_stream, slow_task, nullptr)); };
    must(hw_cpu_enqueue(host_stream, task, nullptr));
    hw_shutdown();
}

void exit_from_task() {
    start_work();
    must(hw_device_synchronize(device));
    must(hw_cpu_enqueue(host_stream, [](void *) { puts("leaving"), exit(0); }, nullptr));
    for (;;)
        pause();
}

// Each thread frees its own buffer as soon as a call is refused.
void keep_calling(std::atomic<int> *rounds) {
    for (hw_status status = HW_OK; status == HW_OK; ++*rounds) {
        std::vector<float> buffer(count);
        hw_stream *own = nullptr;
        void *scratch = nullptr;
        status = hw_stream_create(host, 0, &own);
        status = status ? status : scale(own, buffer.data());
        status = status ? status : hw_alloc(device, 64, &scratch);
        status = status ? status : scale(stream, memory);
        status = status ? status : hw_stream_synchronize(own);
        must(status == HW_ERROR_SHUTDOWN ? HW_OK : status);
        must(hw_free(device, scratch));
        must(hw_stream_destroy(own));
    }
}

void busy_threads() {
    static std::vector<std::thread> threads;
    static std::atomic<int> rounds;
    atexit([] {
        for (std::thread &thread : threads)
            thread.join();
        printf("%zu threads stopped\n", threads.size());
    });
    start_work();
    for (int i = 0; i < 4; i++)
        threads.emplace_back(keep_calling, &rounds);
    while (rounds < 12)
        usleep(100);
}

void forked_child() {
    start_work();
    const pid_t child = fork();
    if (child == 0)
        exit(scale(stream, memory) == HW_ERROR_SHUTDOWN ? 7 : 1);
    int status = 0;
    waitpid(child, &status, 0);
    printf("child gave %d\n", WEXITSTATUS(status));
}

} // namespace

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenarios = {
        {"early-handler", early_handler},         {"late-handler", late_handler},
        {"early-static", early_static},           {"late-static", late_static},
        {"explicit-shutdown", explicit_shutdown}, {"exit-from-thread", exit_from_thread},
        {"task-uses-static", task_uses_static},   {"task-queues-more", task_queues_more},
        {"exit-from-task", exit_from_task},       {"busy-threads", busy_threads},
        {"forked-child", forked_child},
    };
    if (argc > 2)
        device = hw_make_context(HW_GPU, 0);
    scenarios.at(argc > 1 ? argv[1] : "")();
}
