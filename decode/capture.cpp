#include <opencv2/videoio.hpp>

#include "native.h"

extern "C" int actionrecRead(uintptr_t handle, uint8_t *buffer, int size);

extern thread_local Picture being_converted;  // see swscale.cpp

struct Capture : cv::VideoCapture {};

namespace {

struct Reader : cv::IStreamReader {
    uintptr_t handle;
    explicit Reader(uintptr_t handle) : handle(handle) {}
    long long read(char *buffer, long long size) override { return actionrecRead(handle, (uint8_t *)buffer, size); }
    long long seek(long long, int) override { return -1; }
};

// No exception may reach Go.
template <class Step> bool succeeds(Step step) {
    try {
        return step();
    } catch (...) {
        return false;
    }
}

template <class... Arguments> Capture *open(const Arguments &...arguments) {
    auto capture = new Capture;
    if (succeeds([&] { return capture->open(arguments...); })) return capture;
    delete capture;
    return nullptr;
}

// The caller decides how long to wait.
std::vector<int> settings(int threads) {
    return {cv::CAP_PROP_N_THREADS, threads, cv::CAP_PROP_OPEN_TIMEOUT_MSEC, 0, cv::CAP_PROP_READ_TIMEOUT_MSEC, 0};
}

}  // namespace

Capture *capture_open_reader(uintptr_t handle, int threads) {
    return open(cv::Ptr<cv::IStreamReader>(new Reader(handle)), int(cv::CAP_FFMPEG), settings(threads));
}

Capture *capture_open_file(const char *path, int threads) {
    auto capture = open(cv::String(path), int(cv::CAP_FFMPEG), settings(threads));
    if (capture) capture->set(cv::CAP_PROP_ORIENTATION_AUTO, 0);  // rotating is cheaper after resizing
    return capture;
}

Capture *capture_open_camera(const char *device) { return open(cv::String(device), int(cv::CAP_V4L2)); }

void capture_close(Capture *capture) { delete capture; }

bool capture_grab(Capture *capture) {
    return succeeds([&] { return capture->grab(); });
}

double capture_seconds(Capture *capture) { return capture->get(cv::CAP_PROP_POS_MSEC) / 1000; }

bool capture_retrieve(Capture *capture, void *mat, Picture picture) {
    being_converted = picture;
    bool done = succeeds([&] { return capture->retrieve(*(cv::Mat *)mat); });
    being_converted = {};
    return done;
}
