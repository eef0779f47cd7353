#include "_cgo_export.h"

// refuse_picture stops a decoder once it has read a frame's headers. Some say what they found only in the frame.
int refuse_picture(AVCodecContext *context, AVFrame *frame, int flags) {
    context->colorspace = frame->colorspace;
    context->color_range = frame->color_range;
    context->color_trc = frame->color_trc;
    context->color_primaries = frame->color_primaries;
    return AVERROR_EXIT;
}

enum { buffer_size = 1 << 15 };

static int write_bytes(void *handle, const uint8_t *bytes, int size) { return actionrecWrite((uintptr_t)handle, (uint8_t *)bytes, size); }

AVIOContext *writer_open(uintptr_t handle) {
    return avio_alloc_context(av_malloc(buffer_size), buffer_size, 1, (void *)handle, NULL, write_bytes, NULL);
}

void writer_close(AVIOContext *io) {
    av_freep(&io->buffer);
    avio_context_free(&io);
}

// FFmpeg asks a download, through its options, for its type and for where it was redirected to.
typedef struct {
    const AVClass *class;
    char *location, *mime_type;
    uintptr_t handle;
} Download;

static const AVOption download_options[] = {
    {"location", NULL, offsetof(Download, location), AV_OPT_TYPE_STRING},
    {"mime_type", NULL, offsetof(Download, mime_type), AV_OPT_TYPE_STRING},
    {NULL},
};
static void *download_of(void *io, void *previous) { return previous ? NULL : ((AVIOContext *)io)->opaque; }
static const AVClass download_class = {"download", av_default_item_name, download_options, LIBAVUTIL_VERSION_INT};
static const AVClass io_class = {"download io", av_default_item_name, NULL, LIBAVUTIL_VERSION_INT, .child_next = download_of};

static int download_read(void *download, uint8_t *buffer, int size) { return actionrecRead(((Download *)download)->handle, buffer, size); }

static int64_t download_seek(void *download, int64_t offset, int whence) {
    return actionrecSeek(((Download *)download)->handle, offset, whence & ~AVSEEK_FORCE);
}

AVIOContext *download_open(uintptr_t handle, const char *location, const char *mime_type, bool seekable) {
    Download *download = av_malloc(sizeof *download);
    *download = (Download){&download_class, av_strdup(location), av_strdup(mime_type), handle};
    AVIOContext *io = avio_alloc_context(av_malloc(buffer_size), buffer_size, 0, download, download_read, NULL, seekable ? download_seek : NULL);
    io->av_class = &io_class;
    return io;
}

int download_close(AVFormatContext *context, AVIOContext *io) {
    Download *download = io->opaque;
    actionrecClose(download->handle);
    av_opt_free(download);
    av_free(download);
    writer_close(io);
    return 0;
}

static int interrupted(void *handle) { return actionrecInterrupted((uintptr_t)handle); }

static int open_url(AVFormatContext *context, AVIOContext **io, const char *url, int flags, AVDictionary **options) {
    *io = actionrecDownload((uintptr_t)context->opaque, (char *)url, options ? *options : NULL);
    return *io ? 0 : AVERROR(EIO);
}

// connect_callbacks lets a connection stop a demuxer, and, unless FFmpeg is to open the address, fetch what it asks for.
void connect_callbacks(AVFormatContext *context, uintptr_t handle) {
    context->opaque = (void *)handle;
    context->interrupt_callback = (AVIOInterruptCB){interrupted, (void *)handle};
    if (context->pb) {
        context->io_open = open_url;
        context->io_close2 = download_close;
    }
}
