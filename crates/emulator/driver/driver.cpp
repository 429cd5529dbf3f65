// The part of libcuda that gsmax uses. Device memory is host memory, and work runs as it is queued
// unless the stream is capturing. Variables named GSMAX_EMULATOR_* describe the pretended system,
// but for GSMAX_EMULATOR_LIST: a file that gets the name of each kernel that is loaded.
#include <dlfcn.h>
#include <regex.h>
#include <sys/mman.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "machine.h"
#include "tensor_map.h"

namespace {

// As in cuda.h.
enum Result {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    NOT_FOUND = 500,
    COOPERATIVE_LAUNCH_TOO_LARGE = 720,
    STREAM_CAPTURE_UNSUPPORTED = 900,
    STREAM_CAPTURE_UNMATCHED = 903,
};
enum Attribute { MULTIPROCESSOR_COUNT = 16, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

constexpr unsigned USUAL_SHARED_BYTES = 48 << 10, MOST_SHARED_BYTES = 227 << 10;
// Blocks this large are mapped, not poisoned, so that only the pages in use cost anything.
constexpr size_t SPARSE_BYTES = 1 << 30;

using Graph = std::vector<std::function<void()>>;
using Clock = std::chrono::steady_clock;

struct Stream {
    std::optional<Graph> capture;
};

struct Module {
    std::string ptx, name;
    const machine::Kernel* kernel;
    unsigned shared_bytes = USUAL_SHARED_BYTES;
};

long setting(const char* name, long usual) {
    const char* value = getenv((std::string("GSMAX_EMULATOR_") + name).c_str());
    return value ? atol(value) : usual;
}

char primary_context;
std::mutex memory_lock;
std::map<void*, size_t> blocks;
size_t held_bytes;

thread_local void* current_context;
thread_local std::optional<std::string> call_log;
thread_local unsigned only_last_blocks;

void note(const char* call) {
    if (call_log) call_log->append(call).push_back('\n');
}

// Starts a call that needs a context, and notes it for the tests.
#define ENTER()     \
    note(__func__); \
    if (current_context != &primary_context) return INVALID_CONTEXT

bool is_capturing(Stream* stream) { return stream && stream->capture; }

Result enqueue(Stream* stream, std::function<void()> work) {
    is_capturing(stream) ? stream->capture->push_back(std::move(work)) : work();
    return SUCCESS;
}

unsigned multiprocessors() { return setting("MULTIPROCESSORS", 4); }

long capability() { return setting("CAPABILITY", 90); }

size_t total_bytes() { return size_t(setting("MEGABYTES", 80 << 10)) << 20; }

// Whether the kernel's name matches the regular expression in GSMAX_EMULATOR_WRONG.
bool is_wrong(const std::string& kernel) {
    const char* pattern = getenv("GSMAX_EMULATOR_WRONG");
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB)) return false;
    const bool matches = regexec(&compiled, kernel.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return matches;
}

Result launch(const Module* module, unsigned blocks, unsigned threads, unsigned other_extents,
              unsigned shared_bytes, Stream* stream, void** parameters, bool cooperative) {
    const machine::Kernel* kernel = module->kernel;
    if (blocks == 0 || other_extents != 1 || threads != kernel->threads) return INVALID_VALUE;
    if (shared_bytes > module->shared_bytes) return INVALID_VALUE;
    if (cooperative && blocks > multiprocessors()) return COOPERATIVE_LAUNCH_TOO_LARGE;
    // The most strictly aligned type that arguments can hold.
    std::vector<TensorMap> arguments(kernel->argument_bytes / sizeof(TensorMap) + 1);
    memcpy(arguments.data(), parameters[0], kernel->argument_bytes);
    unsigned skipped =
        only_last_blocks && only_last_blocks < blocks ? blocks - only_last_blocks : 0;
    // A wrong kernel leaves out its first block, or all of them if they would wait for that one.
    if (is_wrong(module->name)) skipped = cooperative ? blocks : 1;
    if (skipped == blocks) return SUCCESS;
    const machine::Launch grid{
        kernel,      module->name.c_str(),       blocks, skipped, shared_bytes,
        cooperative, setting("REVERSED", 0) != 0};
    return enqueue(stream, [=] { machine::run(grid, arguments.data()); });
}

template <class T, class Value>
Result give(T* to, Value value) {
    *to = value;
    return SUCCESS;
}

template <class T>
Result destroy(T* object) {
    delete object;
    return SUCCESS;
}

}  // namespace

extern "C" {

Result cuInit(unsigned) { return setting("DEVICES", 1) ? SUCCESS : NO_DEVICE; }
Result cuDriverGetVersion(int* version) { return give(version, setting("VERSION", 13000)); }
Result cuGetErrorString(Result, const char** text) { return give(text, "emulated error"); }
Result cuDeviceGetCount(int* count) { return give(count, setting("DEVICES", 1)); }
Result cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }

Result cuDeviceGetName(char* name, int length, int) {
    snprintf(name, length, "emulated GPU");
    return SUCCESS;
}

Result cuDeviceGetAttribute(int* value, Attribute attribute, int) {
    switch (attribute) {
        case MULTIPROCESSOR_COUNT: return give(value, multiprocessors());
        case CAPABILITY_MAJOR: return give(value, capability() / 10);
        case CAPABILITY_MINOR: return give(value, capability() % 10);
    }
    return INVALID_VALUE;
}

Result cuDevicePrimaryCtxRetain(void** context, int) { return give(context, &primary_context); }
Result cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
Result cuCtxSetCurrent(void* context) { return give(&current_context, context); }

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
    ENTER();
    const std::lock_guard guard(memory_lock);
    *total = total_bytes();
    return give(free, *total - held_bytes);
}

Result cuMemAlloc_v2(void** address, size_t bytes) {
    ENTER();
    if (bytes == 0) return INVALID_VALUE;
    const std::lock_guard guard(memory_lock);
    if (bytes > total_bytes() - held_bytes) return OUT_OF_MEMORY;
    const int sparse = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    *address = bytes < SPARSE_BYTES ? machine::allocate_poisoned(bytes)
                                    : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sparse, -1, 0);
    if (!*address || *address == MAP_FAILED) return OUT_OF_MEMORY;
    held_bytes += blocks[*address] = bytes;
    return SUCCESS;
}

Result cuMemFree_v2(void* address) {
    ENTER();
    const std::lock_guard guard(memory_lock);
    const auto block = blocks.extract(address);
    if (!block) return INVALID_VALUE;
    held_bytes -= block.mapped();
    block.mapped() < SPARSE_BYTES ? free(address) : void(munmap(address, block.mapped()));
    return SUCCESS;
}

Result cuMemHostAlloc(void** address, size_t bytes, unsigned) {
    ENTER();
    return give(address, machine::allocate_poisoned(bytes));
}

Result cuMemFreeHost(void* address) {
    ENTER();
    free(address);
    return SUCCESS;
}

Result cuMemcpyAsync(void* to, const void* from, size_t bytes, Stream* stream) {
    ENTER();
    return enqueue(stream, [=] { memcpy(to, from, bytes); });
}

Result cuStreamCreate(Stream** stream, unsigned) {
    ENTER();
    return give(stream, new Stream);
}

Result cuStreamDestroy_v2(Stream* stream) { return destroy(stream); }

Result cuStreamSynchronize(Stream* stream) {
    ENTER();
    return is_capturing(stream) ? STREAM_CAPTURE_UNSUPPORTED : SUCCESS;
}

Result cuStreamIsCapturing(Stream* stream, int* status) {
    return give(status, is_capturing(stream));
}

Result cuStreamBeginCapture_v2(Stream* stream, int) {
    ENTER();
    if (!stream || stream->capture) return STREAM_CAPTURE_UNSUPPORTED;
    return give(&stream->capture, Graph());
}

Result cuStreamEndCapture(Stream* stream, Graph** graph) {
    ENTER();
    if (!is_capturing(stream)) return STREAM_CAPTURE_UNMATCHED;
    *graph = new Graph(*stream->capture);
    return give(&stream->capture, std::nullopt);
}

Result cuGraphInstantiateWithFlags(Graph** executable, const Graph* graph, unsigned long long) {
    ENTER();
    return give(executable, new Graph(*graph));
}

Result cuGraphLaunch(const Graph* executable, Stream* stream) {
    ENTER();
    for (const auto& work : *executable) enqueue(stream, work);
    return SUCCESS;
}

Result cuGraphDestroy(Graph* graph) { return destroy(graph); }
Result cuGraphExecDestroy(Graph* executable) { return destroy(executable); }

Result cuEventCreate(Clock::time_point** event, unsigned) {
    ENTER();
    return give(event, new Clock::time_point);
}

Result cuEventRecord(Clock::time_point* event, Stream* stream) {
    ENTER();
    return enqueue(stream, [=] { *event = Clock::now(); });
}

Result cuEventElapsedTime(float* milliseconds, Clock::time_point* start, Clock::time_point* end) {
    return give(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}

Result cuEventDestroy_v2(Clock::time_point* event) { return destroy(event); }

Result cuModuleLoadData(Module** module, const char* ptx) {
    ENTER();
    if (strstr(ptx, ".target sm_90a") && capability() != 90) return INVALID_PTX;
    if (strstr(ptx, ".target sm_80") && capability() < 80) return INVALID_PTX;
    return give(module, new Module{ptx, "", nullptr});
}

Result cuModuleUnload(Module* module) { return destroy(module); }

// A module holds one kernel, so it serves as the function too. What runs is that kernel's source,
// built into this library; its struct must have the size that the PTX declares.
Result cuModuleGetFunction(Module** function, Module* module, const char* name) {
    ENTER();
    module->name = name;
    if (const char* path = getenv("GSMAX_EMULATOR_LIST")) {
        std::ofstream(path, std::ios::app) << module->name + "\n";
    }
    static void* const self = dlopen("libcuda.so", RTLD_NOW | RTLD_NOLOAD);
    module->kernel =
        static_cast<const machine::Kernel*>(dlsym(self, ("emulated_" + module->name).c_str()));
    if (!module->kernel) return NOT_FOUND;
    const std::string parameter =
        module->name + "_param_0[" + std::to_string(module->kernel->argument_bytes) + "]";
    return module->ptx.find(parameter) == std::string::npos ? INVALID_PTX : give(function, module);
}

Result cuFuncSetAttribute(Module* function, int attribute, unsigned value) {
    constexpr int MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
    if (attribute != MAX_DYNAMIC_SHARED_SIZE_BYTES || value > MOST_SHARED_BYTES)
        return INVALID_VALUE;
    return give(&function->shared_bytes, value);
}

// Takes only what hopper.cuh emulates, within the limits that cuda.h states.
Result cuTensorMapEncodeTiled(TensorMap* map, int type, unsigned rank, const uint16_t* elements,
                              const uint64_t* sizes, const uint64_t* strides, const uint32_t* box,
                              const uint32_t* steps, int interleave, int swizzle, int, int fill) {
    constexpr int UINT16 = 1, SWIZZLE_64_BYTES = 2, SWIZZLE_128_BYTES = 3;
    const bool is_swizzled = (swizzle == SWIZZLE_64_BYTES && box[0] == 32) ||
                             (swizzle == SWIZZLE_128_BYTES && box[0] == 64);
    bool valid = type == UINT16 && rank == 4 && !interleave && is_swizzled && !fill &&
                 uintptr_t(elements) % 16 == 0;
    map->elements = elements;
    for (unsigned axis = 0; valid && axis < rank; axis++) {
        valid = sizes[axis] && box[axis] && box[axis] <= 256 && steps[axis] == 1 &&
                (axis == 0 || strides[axis - 1] % 16 == 0);
        map->sizes[axis] = sizes[axis];
        map->box[axis] = box[axis];
        if (axis) map->byte_strides[axis - 1] = strides[axis - 1];
    }
    return valid ? SUCCESS : INVALID_VALUE;
}

Result cuLaunchKernel(Module* function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                      unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream* stream, void** parameters, void**) {
    ENTER();
    return launch(function, blocks, threads, grid_y * grid_z * block_y * block_z, shared_bytes,
                  stream, parameters, false);
}

Result cuLaunchCooperativeKernel(Module* function, unsigned blocks, unsigned grid_y,
                                 unsigned grid_z, unsigned threads, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, Stream* stream,
                                 void** parameters) {
    ENTER();
    return launch(function, blocks, threads, grid_y * grid_z * block_y * block_z, shared_bytes,
                  stream, parameters, true);
}

// Lets the doubles of NVIDIA's libraries queue work, so that graphs capture it.
void gsmax_emulator_enqueue(Stream* stream, void (*run)(void*), void* data, void (*drop)(void*)) {
    note(__func__);
    enqueue(stream, [run, owned = std::shared_ptr<void>(data, drop)] { run(owned.get()); });
}

// The calls that this thread has made since it last asked, one on each line.
const char* gsmax_emulator_take_calls() {
    thread_local std::string taken;
    taken = call_log.value_or("");
    call_log = "";
    return taken.c_str();
}

// Makes this thread's launches run only their last blocks; 0 runs them all.
void gsmax_emulator_only_last_blocks(unsigned count) { only_last_blocks = count; }

}  // extern "C"
