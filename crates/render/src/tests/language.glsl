// A test of the GLSL front end. Pixel N of the row is green if the check on line N holds, and red if it does not.

#version 300 es
precision highp float;
#define TWICE(x) (2 * (x))
#define TWICE(x) ((x) + \
                  (x))
#define JOIN(a, b) a ## b
#define SELF SELF
#define APPLY(f) f
#endif
#if defined(TWICE) && !defined NEVER && UNKNOWN == 0 && (1 << 3) > 7
#  if 0
     this isn't code
#  elif TWICE(1) == 2
#    define CHOSEN 1
#  else
#    define CHOSEN 2
#  endif
#endif

struct Bag { vec3 items[2], other; int count; };
const int SIZE = 2 * CHOSEN + 1;
const float TABLE[] = float[](1., 2., 4.);
float doubled = TABLE[1] * 2.;
int calls;

int later(const in int);
int count() { return ++calls; }
int later(const in int x) { return x + 1; }
float which(float x) { return 1.; }
float which(int x) { return 2.; }
float which(vec2 x) { return 3.; }
vec3 pow(vec3 base, float power) { return pow(base, vec3(power)); }
float min(vec2 pair) { return min(pair.x, pair.y); }
void swap(inout vec2 pair, out float sum) { pair = pair.yx; sum = pair.x + pair.y; }
float unfinished(float x) { if (x > 0.) return x; }
vec4 fetch(sampler2D from) { return texelFetch(from, ivec2(0), 0); }
bool near(vec4 a, vec4 b) { return distance(a, b) < 1e-4; }

int fall(int x) {
    int sum = 0;
    switch (x) {
        case 1: sum += 1;
        default: sum += 10;
        case 2: case 3: sum += 100; break;
        case 4: sum = -1;
    }
    return sum;
}

int grade(int x) {
    if (x < 1) return 1; else if (x < 2) x = 20; else if (x < 30) x = 30; else x = 40;
    return x;
}

#define CHECK(number, holds) if (int(pos.x) == number) color = (holds) ? vec4(0, 1, 0, 0) : vec4(1, 0, 0, 0);

void mainImage(out vec4 color, in vec2 pos) {
    int SELF = 5, JOIN(a, 1) = 7;
    CHECK(61, TWICE(TWICE(SELF)) == 20 && a1 == 7 && APPLY(TWICE)(1) == 2)
    CHECK(62, SIZE == TABLE.length() && doubled == 4. && later(1) == 2)
    CHECK(63, which(1.) == 1. && which(1) == 2. && which(pos) == 3. && min(vec2(3, 2)) == 2.)
    CHECK(64, near(pow(vec3(2), 3.).xyzx, vec4(8)) && unfinished(-1.) == 0.)
    CHECK(65, !(false && count() > 0) && (true || count() > 0) && (true ? 1 : count()) == 1 && calls == 0)
    CHECK(66, count() * 10 + count() == 12 && calls++ == 2 && (calls--, calls) == 2)
    CHECK(67, fall(1) == 111 && fall(9) == 110 && fall(2) == 100 && fall(4) == -1)
    CHECK(68, grade(0) == 1 && grade(1) == 20 && grade(2) == 30 && grade(99) == 40)

    vec4 v = vec4(1, 2, 3, 4);
    v.wx += v.xy;
    swap(v.zy, v.x);
    CHECK(73, v == vec4(5, 3, 2, 5) && v.wzy.zx == vec2(3, 5) && v.gb[1] == 2.)
    Bag bag, copy;
    bag.items[1].zx = vec2(7, 8);
    CHECK(76, bag.items[1] == vec3(8, 0, 7) && bag != copy && (copy = bag) == bag)
    int sum, rounds = 0;
    for (int i; i++ < 4; rounds++) { int fresh; fresh++; if (i == 2) continue; int i = 10; sum += fresh * i; }
    do { rounds++; continue; } while (false);
    CHECK(80, sum == 30 && rounds == 5)

    CHECK(82, mod(-1., 3.) == 2. && 7 / 2 == 3 && 7 % 4 == 3 && 010 == 8 && 0x1Fu == 31u && 1e1 == 10.f)
    CHECK(83, 0xffffffffu + 2u == 1u && -1u == ~0u && 0x80000000 < 0 && uvec2(1, 2) << 1 == uvec2(2, 4))
    CHECK(84, 1. / 0. > 1e30 && isinf(uintBitsToFloat(0x7f800000u)) && floatBitsToInt(1.) == 0x3f800000)
    CHECK(85, mat2(1, 2, 3, 4) * vec2(1, 10) == vec2(31, 42) && vec2(1, 10) * mat2(1, 2, 3, 4) == vec2(21, 43))
    CHECK(86, mat3(mat2(2)) == mat3(2, 0, 0, 0, 2, 0, 0, 0, 1) && -mat2(v) + 1. == mat2(1. - v))
    mat4 m = mat4(2, 1, 0, 3, 0, 1, 4, 0, 1, 0, 1, 2, 5, 1, 0, 1);
    CHECK(88, near(inverse(m) * m * v, v) && near((inverse(mat3(m)) * mat3(m) * v.xyz).xyzx, v))
    CHECK(89, near((inverse(mat2(m)) * mat2(m) * v.xy).xyxy, v.xyxy) && outerProduct(v.xy, v.yzw)[1] == vec2(10, 6))
    CHECK(90, all(lessThan(v, vec4(6))) && mix(v.xy, v.zw, bvec2(false, true)) == vec2(5) && (true ^^ false))
    CHECK(91, clamp(v.xz, 3., 4.) == vec2(4, 3) && step(3., v.yz) == vec2(1, 0) && abs(atan(1., -1.) - 2.35619) < 1e-3)
    vec2 slope = vec2(dFdx(pos.x), dFdy(pos.y));
    CHECK(93, slope == vec2(1) && gl_FragCoord.xy == pos && iResolution == vec3(128, 1, 1))
    CHECK(94, fetch(iChannel1) == textureLod(iChannel1, vec2(0.5) / iChannelResolution[1].xy, 0.))

    // What only HLSL allows.
    vec2 sample = v;
    vec3 common = 2;
    float list[2] = { 1, 2.5 };
    CHECK(100, sample == v.xy && common.z == 2. && list[1.5] % 2 == 0.5 && (v.x > 1.) * 3 == 3)
}
