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
bool capture_retrieve(Capture *, void *mat, int matrix, bool full_range);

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
