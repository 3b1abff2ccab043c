/* Calls the C that `itgen emit-c` writes for B-283, and checks a * (1/a) = 1 with a
 * multiplication of its own. `make run` builds and runs it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gf283.h"

enum { TRIALS = 1000, TOP = GF283_WORDS - 1, TOP_BITS = GF283_DEGREE % 64 };

/* One bit at a time, modulo x^283 + x^12 + x^7 + x^5 + 1. */
static void slow_multiply(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    memset(r, 0, GF283_WORDS * sizeof *r);
    for (int bit = GF283_DEGREE - 1; bit >= 0; bit--) {
        for (int i = TOP; i > 0; i--)
            r[i] = r[i] << 1 | r[i - 1] >> 63;
        r[0] <<= 1;
        if (r[TOP] >> TOP_BITS) {
            r[TOP] ^= UINT64_C(1) << TOP_BITS;
            r[0] ^= 1 << 12 | 1 << 7 | 1 << 5 | 1;
        }
        if (b[bit / 64] >> bit % 64 & 1)
            for (int i = 0; i < GF283_WORDS; i++)
                r[i] ^= a[i];
    }
}

static void fill(uint64_t *a)
{
    static uint64_t state = 283;
    for (int i = 0; i < GF283_WORDS; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        a[i] = state ^= state << 17;
    }
    a[TOP] >>= 64 - TOP_BITS;
}

static void show(const char *name, const uint64_t *a)
{
    printf("%3s = 0x%07" PRIx64, name, a[TOP]);
    for (int i = TOP - 1; i >= 0; i--)
        printf("%016" PRIx64, a[i]);
    printf("\n");
}

int main(void)
{
    const uint64_t one[GF283_WORDS] = {1};
    uint64_t a[GF283_WORDS], inverse[GF283_WORDS], product[GF283_WORDS];
    int right = 0;

    if (gf283_init() != 0) {
        fprintf(stderr, "This CPU cannot run the emitted code, or memory ran out.\n");
        return 1;
    }
    for (int trial = 0; trial < TRIALS; trial++) {
        fill(a);
        gf283_inv(inverse, a);
        slow_multiply(product, a, inverse);
        right += memcmp(product, one, sizeof one) == 0;
    }
    show("a", a);
    show("1/a", inverse);
    printf("%d of %d inverses are right.\n", right, TRIALS);
    return right != TRIALS;
}
