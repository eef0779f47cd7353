// The GPU's twins of the kernels in kernels.go, which define the arithmetic. `make ptx` compiles this file to kernels.ptx.
// Each kernel takes one step of the schedule for a batch of pairs: blockIdx.z is the pair.

// These are in gpukernels.go too.
constexpr int tileWarps = 16, tileWidth = 64, tileHeight = 64, threadRows = tileHeight / tileWarps;
constexpr int filterRows = 4;
constexpr int mostAtOnce = 10;

// A pair's planes. The flow and its duals have two sides: a kernel that moves them reads one side and writes the other.
enum { U, V, UX, UY, VX, VY, movingPlanes, GX = 2 * movingPlanes, GY, residual, texelPlanes };

// Progress is where one pair stands, since each converges in its own time.
struct Progress {
  int side;
  int converged;
  int repeat;  // how many of the last launch's iterations should have been run, where it went too far
  unsigned finishedBlocks;
  unsigned long long change[mostAtOnce];  // in fixed point, whose sum does not depend on the blocks' order
};

constexpr float changeUnit = 1 << 20;

struct Taps {
  const int *index;
  const float *fraction;
};

// A Level is the size of its planes, and where its two frames start in a pair's memory.
struct Level {
  int width, height, pitch;
  long long frames;
};

// Work is every kernel's argument.
struct Work {
  const unsigned char *pixels;  // each pair's two frames
  float *fields;                // each pair's x and y
  float *memory;
  Progress *progress;
  const float *cubicWeights;  // four for each step of a pixel
  Taps columns, rows;
  long long pairFloats, planeFloats;
  Level level, source;  // the source is the level that is resized to this one
  int iterations, halo;
  int median, bicubic;
  float gain, data, primal, dual, enough;

  __device__ float *pair() const { return memory + blockIdx.z * pairFloats; }
  __device__ float *plane(int which, int side = 0) const { return pair() + (side * movingPlanes + which) * planeFloats; }
  __device__ float *frame(const Level &l, int which) const { return pair() + l.frames + (long long)which * l.pitch * l.height; }
  __device__ float4 *texels() const { return (float4 *)plane(texelPlanes); }
  __device__ Progress &state() const { return progress[blockIdx.z]; }
};

#define KERNEL extern "C" __global__ void

struct Pixel {
  int x, y, at;
  bool inside;
  __device__ Pixel(const Level &l, int rows = 1)
      : x(blockIdx.x * blockDim.x + threadIdx.x), y((blockIdx.y * blockDim.y + threadIdx.y) * rows), at(y * l.pitch + x),
        inside(x < l.width && y < l.height) {}
};

template <typename T> __device__ T clamp(T value, T low, T high) { return min(max(value, low), high); }

// endsThePair is true in one thread of the last of a pair's blocks, which may then change its progress.
__device__ bool endsThePair(Progress &state) {
  __syncthreads();
  const unsigned last = gridDim.x * gridDim.y - 1;
  return threadIdx.x == 0 && threadIdx.y == 0 && atomicInc(&state.finishedBlocks, last) == last;
}

KERNEL widen(const Work w) {
  const Pixel p(w.level);
  if (!p.inside) return;
  for (int i = 0; i < 2; i++) w.frame(w.level, i)[p.at] = w.pixels[((2ll * blockIdx.z + i) * w.level.height + p.y) * w.level.width + p.x];
}

__device__ float resample(const Work &w, const float *source, const Pixel &p) {
  const int x = w.columns.index[p.x], y = w.rows.index[p.y], next = min(x + 1, w.source.width - 1);
  const float *top = source + y * w.source.pitch, *bottom = source + min(y + 1, w.source.height - 1) * w.source.pitch;
  const float down = w.rows.fraction[p.y], topWeight = w.gain * (1 - down), bottomWeight = w.gain * down;
  const float left = top[x] * topWeight + bottom[x] * bottomWeight, right = top[next] * topWeight + bottom[next] * bottomWeight;
  return left + (right - left) * w.columns.fraction[p.x];
}

KERNEL shrink(const Work w) {
  const Pixel p(w.level);
  if (!p.inside) return;
  for (int i = 0; i < 2; i++) w.frame(w.level, i)[p.at] = resample(w, w.frame(w.source, i), p);
}

// start takes the flow from the coarser level, if the gain is not zero. It clears the duals, and makes the second frame's texels.
KERNEL start(const Work w) {
  const Level &l = w.level;
  const Pixel p(l);
  const int side = w.state().side;
  if (p.inside) {
    for (int i = 0; i < movingPlanes; i++) w.plane(i, 1 - side)[p.at] = i <= V && w.gain != 0 ? resample(w, w.plane(i, side), p) : 0;
    const float *at = w.frame(l, 1) + p.at;
    const float across = at[p.x + 1 < l.width] - at[-(p.x > 0)], down = at[p.y + 1 < l.height ? l.pitch : 0] - at[p.y > 0 ? -l.pitch : 0];
    w.texels()[p.at] = {*at, across / 2, down / 2, 1};
  }
  if (endsThePair(w.state())) w.state().side = 1 - side;
}

// sample mixes taps by taps texels, from the one at (x, y).
template <int taps> __device__ float4 sample(const Work &w, int x, int y, const float (&across)[taps], const float (&down)[taps]) {
  float4 sum = {};
#pragma unroll
  for (int j = 0; j < taps; j++)
#pragma unroll
    for (int i = 0; i < taps; i++) {
      const bool inside = unsigned(x + i) < w.level.width && unsigned(y + j) < w.level.height;
      const float4 t = inside ? __ldg(w.texels() + (y + j) * w.level.pitch + x + i) : float4{0, 0, 0, float(w.bicubic)};
      const float weight = across[i] * down[j];
      sum = {sum.x + weight * t.x, sum.y + weight * t.y, sum.z + weight * t.z, sum.w + weight * t.w};
    }
  return sum;
}

KERNEL warp(const Work w) {
  constexpr int border = 4, cubicSteps = 32;
  const Pixel p(w.level);
  if (!p.inside) return;
  if (p.at == 0) w.state().converged = 0;
  const float u = w.plane(U, w.state().side)[p.at], v = w.plane(V, w.state().side)[p.at];
  const float toX = clamp<float>(p.x + border + u, 1, w.level.width + border + 1), toY = clamp<float>(p.y + border + v, 1, w.level.height + border + 1);
  const int x = int(toX) - border, y = int(toY) - border;
  const float across = toX - int(toX), down = toY - int(toY);
  float4 t;
  if (w.bicubic) {
    const float *a = w.cubicWeights + int(across * cubicSteps + 0.5f) * 4, *d = w.cubicWeights + int(down * cubicSteps + 0.5f) * 4;
    t = sample<4>(w, x - 1, y - 1, {a[0], a[1], a[2], a[3]}, {d[0], d[1], d[2], d[3]});
  } else {
    t = sample<2>(w, x, y, {1 - across, across}, {1 - down, down});
  }
  w.plane(GX)[p.at] = t.y;
  w.plane(GY)[p.at] = t.z;
  w.plane(residual)[p.at] = t.x - t.w * w.frame(w.level, 0)[p.at] - t.y * u - t.z * v;
}

__device__ void order(float &a, float &b) {
  const float low = min(a, b);
  b = max(a, b), a = low;
}

__device__ float middle(float a, float b, float c) { return max(min(a, b), min(max(a, b), c)); }

__device__ void sort(float (&v)[3]) { order(v[0], v[1]), order(v[1], v[2]), order(v[0], v[1]); }

__device__ void sort(float (&v)[5]) {
  order(v[0], v[3]), order(v[1], v[4]), order(v[0], v[2]), order(v[1], v[3]), order(v[0], v[1]);
  order(v[2], v[4]), order(v[1], v[2]), order(v[3], v[4]), order(v[2], v[3]);
}

// The medians take a window that is sorted along both axes.
__device__ float median(const float (&m)[3][3]) { return middle(m[0][2], m[1][1], m[2][0]); }

__device__ float median(const float (&m)[5][5]) {
  float diagonal[] = {m[0][4], m[1][3], m[2][2], m[3][1], m[4][0]};
  sort(diagonal);
  return middle(max(max(m[0][3], m[1][2]), max(m[2][1], m[3][0])), diagonal[2], min(min(m[1][4], m[2][3]), min(m[3][2], m[4][1])));
}

// filterColumn sorts each row once, for all the windows of a thread that share it.
template <int side> __device__ void filterColumn(float *to, const float *from, const Level &l, const Pixel &p) {
  float rows[filterRows + side - 1][side];
#pragma unroll
  for (int j = 0; j < filterRows + side - 1; j++) {
#pragma unroll
    for (int i = 0; i < side; i++) rows[j][i] = __ldg(from + clamp(p.y + j - side / 2, 0, l.height - 1) * l.pitch + clamp(p.x + i - side / 2, 0, l.width - 1));
    sort(rows[j]);
  }
#pragma unroll
  for (int y = 0; y < filterRows; y++) {
    float window[side][side];
#pragma unroll
    for (int i = 0; i < side; i++) {
#pragma unroll
      for (int j = 0; j < side; j++) window[i][j] = rows[y + j][i];
      sort(window[i]);
    }
    if (p.y + y < l.height) to[p.at + y * l.pitch] = median(window);
  }
}

KERNEL filter(const Work w) {
  const Pixel p(w.level, filterRows);
  const int side = w.state().side;
  if (w.state().converged || w.state().repeat) return;
  if (p.inside) {
    for (int i = U; i <= V; i++) {
      if (w.median == 5) filterColumn<5>(w.plane(i, 1 - side), w.plane(i, side), w.level, p);
      else filterColumn<3>(w.plane(i, 1 - side), w.plane(i, side), w.level, p);
    }
    for (int y = 0; y < min(filterRows, w.level.height - p.y); y++)
#pragma unroll
      for (int i = UX; i <= VY; i++) w.plane(i, 1 - side)[p.at + y * w.level.pitch] = __ldg(w.plane(i, side) + p.at + y * w.level.pitch);
  }
  if (endsThePair(w.state())) w.state().side = 1 - side;
}

// settle ends a launch of iterate. Where a pair converged before the last of the launch's iterations, it keeps the side
// that was read, and has the next launch repeat only those that were due. So it stops exactly where the CPU does.
__device__ void settle(const Work &w, Progress &state) {
  int due = 0;
  for (int i = w.iterations - 1; i >= 0 && w.enough > 0 && !state.repeat; i--)
    if (atomicExch(state.change + i, 0) <= w.enough * changeUnit) due = i + 1;
  if (due > 0 && due < w.iterations) {
    state.repeat = due;
    return;
  }
  state.converged = due > 0 || state.repeat > 0;
  state.repeat = 0;
  state.side = 1 - state.side;
}

// iterate runs several iterations on a tile that stays in registers, so that memory is crossed once for them all.
// Each iteration spoils one more pixel round the tile, so tiles overlap by a halo. A thread holds two columns of
// a few rows. Its neighbours across are in its warp, and those above and below write to shared memory.
KERNEL __launch_bounds__(32 * tileWarps, 1) iterate(const Work w) {
  constexpr unsigned everyLane = ~0u;
  __shared__ float4 dualsAbove[tileWarps + 1][32], flowBelow[tileWarps + 1][32];
  __shared__ float changes[mostAtOnce][tileWarps];
  Progress &state = w.state();
  const int side = state.side, iterations = state.repeat ? state.repeat : w.iterations;
  const bool measure = w.enough > 0 && !state.repeat;
  if (state.converged || iterations == 0) return;

  const Level &l = w.level;
  const int lane = threadIdx.x, band = threadIdx.y;
  const int x = blockIdx.x * (tileWidth - 2 * w.halo) + 2 * lane, y = blockIdx.y * (tileHeight - 2 * w.halo) + band * threadRows;
  // A tile owns all but its halo, and needs none at the frame's edge.
  const auto owns = [&](int within, int size, int tile, int tiles) {
    return (within >= w.halo || tile == 0) && (within < size - w.halo || tile == tiles - 1);
  };
  bool ownsColumn[2], ownsRow[threadRows];
  float dualAcross[2], dualDown[threadRows];
#pragma unroll
  for (int c = 0; c < 2; c++) {
    ownsColumn[c] = x + c < l.width && owns(2 * lane + c, tileWidth, blockIdx.x, gridDim.x);
    dualAcross[c] = x + c + 1 < l.width ? w.dual : 0;
  }
  float cells[threadRows][2][movingPlanes + 3];
  constexpr int gx = movingPlanes, gy = gx + 1, rho = gx + 2;
#pragma unroll
  for (int r = 0; r < threadRows; r++) {
    ownsRow[r] = y + r < l.height && owns(band * threadRows + r, tileHeight, blockIdx.y, gridDim.y);
    dualDown[r] = y + r + 1 < l.height ? w.dual : 0;
#pragma unroll
    for (int i = 0; i <= rho; i++) {
      const float *plane = i < movingPlanes ? w.plane(i, side) : w.plane(GX + i - gx);
      const float2 both = y + r < l.height && x < l.width ? __ldg((const float2 *)(plane + (y + r) * l.pitch + x)) : float2{};
      cells[r][0][i] = both.x;
      cells[r][1][i] = x + 1 < l.width ? both.y : 0;
    }
  }
  if (band == 0) dualsAbove[0][lane] = flowBelow[tileWarps][lane] = {};

  for (int n = 0; n < iterations; n++) {
    auto &first = cells[0], &last = cells[threadRows - 1];
    dualsAbove[band + 1][lane] = {last[0][UY], last[0][VY], last[1][UY], last[1][VY]};
    __syncthreads();
    const float4 above = dualsAbove[band][lane];
    const float edgeAbove[2][2] = {{above.x, above.y}, {above.z, above.w}};
    float change[2] = {};
#pragma unroll
    for (int r = 0; r < threadRows; r++)
#pragma unroll
      for (int c = 0; c < 2; c++) {
        auto &s = cells[r][c];
        const float t = clamp((s[rho] + s[gx] * s[U] + s[gy] * s[V]) / (s[gx] * s[gx] + s[gy] * s[gy] + 1e-12f), -w.data, w.data);
#pragma unroll
        for (int i = U; i <= V; i++) {
          const int px = UX + 2 * i, py = UY + 2 * i;
          float left = c == 1 ? cells[r][0][px] : __shfl_up_sync(everyLane, cells[r][1][px], 1);
          if (c == 0 && lane == 0) left = 0;
          const float step = w.primal * (s[px] - left + (s[py] - (r > 0 ? cells[max(r - 1, 0)][c][py] : edgeAbove[c][i]))) - t * s[gx + i];
          s[i] += step;
          if (ownsRow[r]) change[c] += step * step;
        }
      }
    flowBelow[band][lane] = {first[0][U], first[0][V], first[1][U], first[1][V]};
    if (measure) {
      float sum = (ownsColumn[0] ? change[0] : 0) + (ownsColumn[1] ? change[1] : 0);
      for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(everyLane, sum, distance);
      if (lane == 0) changes[n][band] = sum;
    }
    __syncthreads();
    const float4 below = flowBelow[band + 1][lane];
    const float edgeBelow[2][2] = {{below.x, below.y}, {below.z, below.w}};
#pragma unroll
    for (int r = 0; r < threadRows; r++)
#pragma unroll
      for (int c = 0; c < 2; c++) {
        auto &s = cells[r][c];
        float dx[2], dy[2], norm[2];
#pragma unroll
        for (int i = U; i <= V; i++) {
          const float right = c == 0 ? cells[r][1][i] : __shfl_down_sync(everyLane, cells[r][0][i], 1);
          dx[i] = (right - s[i]) * dualAcross[c];
          dy[i] = ((r + 1 < threadRows ? cells[min(r + 1, threadRows - 1)][c][i] : edgeBelow[c][i]) - s[i]) * dualDown[r];
          norm[i] = 1 + sqrtf(dx[i] * dx[i] + dy[i] * dy[i]);
        }
        const float both = 1 / (norm[U] * norm[V]);
#pragma unroll
        for (int i = U; i <= V; i++) {
          s[UX + 2 * i] = (s[UX + 2 * i] + dx[i]) * (both * norm[1 - i]);
          s[UY + 2 * i] = (s[UY + 2 * i] + dy[i]) * (both * norm[1 - i]);
        }
      }
  }

#pragma unroll
  for (int r = 0; r < threadRows; r++)
#pragma unroll
    for (int i = 0; i < movingPlanes; i++) {
      float *to = w.plane(i, 1 - side) + (y + r) * l.pitch + x;
      if (ownsRow[r] && ownsColumn[0] && ownsColumn[1]) *(float2 *)to = {cells[r][0][i], cells[r][1][i]};
      else if (ownsRow[r] && (ownsColumn[0] || ownsColumn[1])) to[ownsColumn[1]] = ownsColumn[1] ? cells[r][1][i] : cells[r][0][i];
    }
  if (measure && band == 0 && lane < iterations) {
    float sum = 0;
    for (int i = 0; i < tileWarps; i++) sum += changes[lane][i];
    // A tile's sum matters only up to the threshold, and so the total cannot overflow.
    atomicAdd(state.change + lane, (unsigned long long)(min(sum, 2 * w.enough) * changeUnit + 0.5f));
    __threadfence();
  }
  if (endsThePair(state)) settle(w, state);
}

KERNEL gather(const Work w) {
  const Pixel p(w.level);
  if (!p.inside) return;
  for (int i = U; i <= V; i++) w.fields[((2ll * blockIdx.z + i) * w.level.height + p.y) * w.level.width + p.x] = w.plane(i, w.state().side)[p.at];
}
