// What Go cannot do with OpenCV and FFmpeg directly: C++ classes, and callbacks. A handle is a cgo.Handle.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

void actionrec_set_up(void);

// Go cannot read a bit field.
static inline bool is_key_entry(const AVIndexEntry *entry) { return entry->flags & AVINDEX_KEYFRAME; }

// capture.cpp
typedef struct Capture Capture;
Capture *capture_open_reader(uintptr_t handle, int threads);
Capture *capture_open_file(const char *path, int threads);
Capture *capture_open_camera(const char *device);
void capture_close(Capture *);
bool capture_grab(Capture *);
double capture_seconds(Capture *);
// A Picture is what OpenCV does not know of a frame. Zeros mean BT.601 at limited range, and the key frame's size.
typedef struct {
    int matrix;
    bool full_range;
    int pixels, width, height, key_width, key_height;
} Picture;
bool capture_retrieve(Capture *, void *mat, Picture);

// callbacks.c
int refuse_picture(AVCodecContext *, AVFrame *, int flags);
AVIOContext *writer_open(uintptr_t handle);
void writer_close(AVIOContext *);
AVIOContext *download_open(uintptr_t handle, const char *location, const char *mime_type, bool seekable);
int download_close(AVFormatContext *, AVIOContext *);
void connect_callbacks(AVFormatContext *, uintptr_t handle);

#ifdef __cplusplus
}
#endif
