// OpenCV 4.12 converts every frame as BT.601 at limited range and at the size of the first, and has no setting for
// either. What that clips or scrambles cannot be put right afterwards. So the program has its own versions of the two
// functions of libswscale that OpenCV calls. They pass every call on, and change only those of capture_retrieve.
#include <dlfcn.h>

#include "native.h"

extern "C" {
#include <libswscale/swscale.h>
}

thread_local Picture being_converted;

static SwsContext *with_colours(SwsContext *context) {
    const Picture &p = being_converted;
    if (context && (p.matrix || p.full_range)) {
        const int *coefficients = sws_getCoefficients(p.matrix ? p.matrix : SWS_CS_DEFAULT), unchanged = 1 << 16;
        sws_setColorspaceDetails(context, coefficients, p.full_range, coefficients, 1, 0, unchanged, unchanged);
    }
    return context;
}

SwsContext *sws_getCachedContext(SwsContext *context, int width, int height, AVPixelFormat format, int to_width, int to_height,
                                 AVPixelFormat to_format, int flags, SwsFilter *filter, SwsFilter *to_filter, const double *parameters) {
    static auto original = (decltype(&sws_getCachedContext))dlsym(RTLD_NEXT, "sws_getCachedContext");
    return with_colours(original(context, width, height, format, to_width, to_height, to_format, flags, filter, to_filter, parameters));
}

int sws_scale(SwsContext *context, const uint8_t *const planes[], const int strides[], int top, int height, uint8_t *const to[],
              const int to_strides[]) {
    static auto original = (decltype(&sws_scale))dlsym(RTLD_NEXT, "sws_scale");
    const Picture &p = being_converted;
    if (!p.width) return original(context, planes, strides, top, height, to, to_strides);
    if (p.height != height) return 0;  // a damaged frame, whose picture is not the size that its header gave
    context = with_colours(sws_getContext(p.width, p.height, AVPixelFormat(p.pixels), p.key_width, p.key_height, AV_PIX_FMT_BGR24,
                                          SWS_BICUBIC, nullptr, nullptr, nullptr));
    int rows = context ? original(context, planes, strides, top, height, to, to_strides) : 0;
    sws_freeContext(context);
    return rows;
}
