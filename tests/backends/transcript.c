/* Prints what every function makes of fixed inputs, and to stderr the back end that was picked.
 * It never calls f_init, unless CALL_INIT is defined. */
#include <stdio.h>

#include "f.h"

static void show(const char *name, int status, const uint64_t *r)
{
    printf("%s %d ", name, status);
    for (int i = F_WORDS; i--;) printf("%016llx", (unsigned long long)r[i]);
    printf("\n");
}

#define VOID(call) (call, show(#call, 0, r))
#define INT(call) show(#call, call, r)

int main(void)
{
    uint64_t pair[2 * F_WORDS], *a = pair, *b = pair + F_WORDS, r[2 * F_WORDS], state = 1;
    uint8_t bytes[F_BYTES];
#ifdef CALL_INIT
    if (f_init()) return 1;
#endif
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < 2 * F_WORDS; i++)
            pair[i] = state = state * 6364136223846793005u + 1442695040888963407u;
        show("a", 0, a);
        VOID(f_inv(r, a));
        VOID(f_add(r, a, b));
        VOID(f_mul(r, a, b));
        VOID(f_sqr(r, a));
        VOID(f_div(r, a, b));
        VOID(f_inv_batch(r, pair, 2));
        VOID(f_inv_blinded(r, a, b));
        VOID(f_sqrt(r, a));
        VOID(f_half_trace(r, a));
        VOID(f_import(r, a));
        VOID(f_export(r, a));
        INT(f_solve_quadratic(r, a));
        INT(f_trace(a));
        INT(f_is_zero(r));
        INT(f_equal(a, pair + round % 2));
        f_to_bytes(bytes, a);
        INT(f_from_bytes_le(r, bytes));
        f_to_bytes_le(bytes, b);
        INT(f_from_bytes(r, bytes));
    }
#ifdef F_HAS_PORTABLE
    fputs(f_backend(), stderr);
#endif
    return 0;
}
