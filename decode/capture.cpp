#include <dlfcn.h>

#include <opencv2/videoio.hpp>

#include "native.h"

extern "C" {
#include <libswscale/swscale.h>
int actionrecRead(uintptr_t handle, uint8_t *buffer, int size);
}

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

// The colours of the frame that this thread is retrieving, where they are not BT.601's at limited range.
thread_local struct {
    int matrix;
    bool full_range;
} colours;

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

bool capture_retrieve(Capture *capture, void *mat, int matrix, bool full_range) {
    colours = {matrix, full_range};
    bool done = succeeds([&] { return capture->retrieve(*(cv::Mat *)mat); });
    colours = {};
    return done;
}

// OpenCV 4.12 converts every frame as BT.601 at limited range, and has no setting for it. What that clips cannot be
// put back afterwards. So this stands in front of the call that makes its converter, and sets the stream's colours.
extern "C" SwsContext *sws_getCachedContext(SwsContext *context, int width, int height, AVPixelFormat format, int to_width, int to_height,
                                            AVPixelFormat to_format, int flags, SwsFilter *filter, SwsFilter *to_filter, const double *parameters) {
    static auto original = (decltype(&sws_getCachedContext))dlsym(RTLD_NEXT, "sws_getCachedContext");
    context = original(context, width, height, format, to_width, to_height, to_format, flags, filter, to_filter, parameters);
    if (context && (colours.matrix || colours.full_range)) {
        const int *coefficients = sws_getCoefficients(colours.matrix ? colours.matrix : SWS_CS_DEFAULT), unchanged = 1 << 16;
        sws_setColorspaceDetails(context, coefficients, colours.full_range, coefficients, 1, 0, unchanged, unchanged);
    }
    return context;
}
