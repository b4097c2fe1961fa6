// Preloaded, this makes each result of the C library's maths one bit further from 0, as another
// platform's may be. The dependency that reads SVG files calls some of these.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>

#define NUDGED(type, suffix, name, parameters, arguments)                                          \
    type name##suffix parameters {                                                                 \
        type(*real) parameters = dlsym(RTLD_NEXT, #name #suffix);                                  \
        type result = real arguments;                                                              \
        return nextafter##suffix(result, 2 * result);                                              \
    }
#define OF_ONE(name) NUDGED(double, , name, (double x), (x)) NUDGED(float, f, name, (float x), (x))
#define OF_TWO(name)                                                                               \
    NUDGED(double, , name, (double x, double y), (x, y))                                           \
    NUDGED(float, f, name, (float x, float y), (x, y))

OF_ONE(sin) OF_ONE(cos) OF_ONE(tan) OF_ONE(asin) OF_ONE(acos) OF_ONE(atan)
OF_ONE(exp) OF_ONE(log) OF_ONE(cbrt) OF_TWO(atan2) OF_TWO(pow) OF_TWO(hypot)

void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
