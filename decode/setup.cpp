#include <opencv2/core/utils/logger.hpp>

#include "native.h"

void actionrec_set_up(void) {
    // OpenCV resets FFmpeg's log level at every open, but leaves its callback alone.
    av_log_set_callback([](void *, int, const char *, va_list) {});
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    // OpenCV is to run no threads, so it need not search the disk for plug-ins that would.
    setenv("OPENCV_PARALLEL_BACKEND", "none", 0);
    // Otherwise it opens one video at a time, and a slow stream would hold up all the others.
    setenv("OPENCV_FFMPEG_IS_THREAD_SAFE", "true", 1);
    // A user's options for other programs could name another format than the one that it is handed.
    unsetenv("OPENCV_FFMPEG_CAPTURE_OPTIONS");
}
