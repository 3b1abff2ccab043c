/* Point halving on the curve B-163, y^2 + xy = x^3 + x^2 + b.
 *
 *   itgen emit-c --field 163,57,49,29,0 --ops sqrt,trace,quadratic --convert B-163
 *   cc -O2 -I. halve.c gf163.c -o halve
 *   ./halve PRIVATE PUBLIC
 *
 * The keys are in hex, and the public one is compressed. The program decompresses it, halves it,
 * and makes it again from the private key, by halve-and-add and by double-and-add. Keys are read
 * in the standard's basis, whichever one --field computes in.
 *
 * It branches on the scalar, so it is not for secret keys. */
#include <stdio.h>
#include <string.h>

#include "gf163.h"

typedef uint64_t element[GF163_WORDS];
typedef struct { element x, y; int is_infinity; } point;
/* A point as x and the slope x + y/x, the form that halving takes and gives. */
typedef struct { element x, slope; } sloped;

static const element zero = {0}, one = {1};
static const element standard_b = {0x512f78744a3205fd, 0xb8c953ca1481eb10, 0x20a601907};
static const uint64_t order[3] = {0x77e70c12a4234c33, 0x292fe, 0x400000000};
static const char generator[] = "0303f0eba16286a2d57ea0991168d4994637e8343e36";

/* Reads a number of at most `size` bytes. Returns 0 if the text is anything else. */
static int read_hex(uint8_t *bytes, size_t size, const char *text)
{
    const size_t length = strlen(text);
    if (!length || length > 2 * size || strspn(text, "0123456789abcdefABCDEF") < length) return 0;
    memset(bytes, 0, size);
    for (size_t i = 0; i < length; i++) {
        const int digit = text[length - 1 - i];
        bytes[size - 1 - i / 2] |= (uint8_t)((digit % 16 + 9 * (digit > '9')) << i % 2 * 4);
    }
    return 1;
}

/* z = y/x solves z^2 + z = x + 1 + b/x^2, and the first byte gives its bit 0 (SEC 1). */
static int decompress(point *p, const char *text)
{
    uint8_t bytes[1 + GF163_BYTES];
    element z, t;
    if (!read_hex(bytes, sizeof bytes, text) || (bytes[0] | 1) != 3) return 0;
    if (gf163_from_bytes(p->x, bytes + 1)) return 0;
    gf163_import(p->x, p->x);
    if (gf163_trace(p->x) != 1) return 0; /* Only the points of odd order can be halved. */
    gf163_import(z, standard_b);
    gf163_sqr(t, p->x);
    gf163_div(z, z, t);
    gf163_add(z, z, p->x);
    gf163_add(z, z, one);
    if (gf163_solve_quadratic(z, z)) return 0;
    gf163_export(t, z);
    z[0] ^= (t[0] ^ bytes[0]) & 1;
    gf163_mul(p->y, p->x, z);
    p->is_infinity = 0;
    return 1;
}

static int same(const point *p, const point *q)
{
    if (p->is_infinity || q->is_infinity) return p->is_infinity == q->is_infinity;
    return gf163_equal(p->x, q->x) && gf163_equal(p->y, q->y);
}

static sloped to_sloped(const point *p)
{
    sloped s;
    memcpy(s.x, p->x, sizeof s.x);
    gf163_div(s.slope, p->y, p->x);
    gf163_add(s.slope, s.slope, p->x);
    return s;
}

static point to_point(const sloped *s)
{
    point p = {{0}, {0}, 0};
    memcpy(p.x, s->x, sizeof p.x);
    gf163_add(p.y, s->x, s->slope);
    gf163_mul(p.y, p.y, s->x);
    return p;
}

/* p += q. They may be the same point. */
static void add(point *p, const point *q)
{
    element slope, x, t;
    if (p->is_infinity || q->is_infinity) {
        if (p->is_infinity) *p = *q;
        return;
    }
    gf163_add(t, p->x, q->x);
    gf163_add(slope, p->y, q->y);
    if (!gf163_is_zero(t)) {
        gf163_div(slope, slope, t);
    } else if (gf163_is_zero(slope)) {
        const sloped tangent = to_sloped(p);
        memcpy(slope, tangent.slope, sizeof slope);
    } else {
        p->is_infinity = 1;
        return;
    }
    gf163_sqr(x, slope);
    gf163_add(t, t, slope);
    gf163_add(t, t, one);
    gf163_add(x, x, t);
    gf163_add(t, p->x, x);
    gf163_mul(t, t, slope);
    gf163_add(t, t, x);
    gf163_add(p->y, p->y, t);
    memcpy(p->x, x, sizeof x);
}

/* The half's slope solves s^2 + s = x + 1. A trace tells which root gives the half of odd order,
 * and a square root then gives its x. There is one multiplication, and no inversion. */
static void halve(sloped *p)
{
    element slope, t;
    gf163_add(t, p->x, one);
    gf163_solve_quadratic(slope, t);
    gf163_add(t, p->x, p->slope);
    gf163_add(t, t, slope);
    gf163_mul(t, t, p->x);
    /* The trace is unpredictable, so an index is quicker than a branch. */
    const uint64_t *const to_x[2] = {p->x, zero}, *const to_slope[2] = {zero, one};
    const int trace = gf163_trace(t);
    gf163_add(t, t, to_x[trace]);
    gf163_add(p->slope, slope, to_slope[trace]);
    gf163_sqrt(p->x, t);
}

static int is_below_order(const uint64_t *k)
{
    int i = 2;
    while (i && k[i] == order[i]) i--;
    return k[i] < order[i];
}

static void double_modulo_order(uint64_t *k)
{
    for (int i = 2; i >= 0; i--) k[i] = k[i] << 1 | (i ? k[i - 1] >> 63 : 0);
    if (is_below_order(k)) return;
    for (int i = 0, borrow = 0; i < 3; i++) {
        const uint64_t taken = order[i] + (uint64_t)borrow;
        borrow = k[i] < taken;
        k[i] -= taken;
    }
}

/* Bit i of k * 2^162, modulo the order, says whether to add p / 2^(162 - i). */
static point halve_and_add(const uint64_t *k, const point *p)
{
    uint64_t digits[3] = {k[0], k[1], k[2]};
    for (int i = 0; i < 162; i++) double_modulo_order(digits);
    point sum = {{0}, {0}, 1};
    sloped part = to_sloped(p);
    for (int i = 162; i >= 0; i--, halve(&part)) {
        if (!(digits[i / 64] >> i % 64 & 1)) continue;
        const point term = to_point(&part);
        add(&sum, &term);
    }
    return sum;
}

static point double_and_add(const uint64_t *k, const point *p)
{
    point sum = {{0}, {0}, 1};
    for (int i = 162; i >= 0; i--) {
        add(&sum, &sum);
        if (k[i / 64] >> i % 64 & 1) add(&sum, p);
    }
    return sum;
}

static int report(const char *claim, int holds)
{
    printf("%s: %s\n", claim, holds ? "yes" : "NO");
    return holds;
}

int main(int argc, char **argv)
{
    uint8_t bytes[GF163_BYTES];
    uint64_t k[3];
    point base, key;
    if (gf163_init()) return fputs("this CPU cannot run gf163.c\n", stderr), 1;
    if (argc != 3 || !read_hex(bytes, sizeof bytes, argv[1]) || gf163_from_bytes(k, bytes)
        || !is_below_order(k) || !decompress(&key, argv[2]) || !decompress(&base, generator))
        return fputs("give a B-163 private key and its compressed public key, in hex\n", stderr), 2;

    sloped half = to_sloped(&key);
    halve(&half);
    point twice = to_point(&half);
    add(&twice, &twice);
    const point by_halving = halve_and_add(k, &base), by_doubling = double_and_add(k, &base);

    int holds = report("twice the half is the public key", same(&twice, &key));
    holds &= report("halve-and-add gives the public key", same(&by_halving, &key));
    holds &= report("double-and-add gives the public key", same(&by_doubling, &key));
    return !holds;
}
