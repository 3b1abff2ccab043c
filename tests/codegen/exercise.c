/* Calls every function of the field named by the prefix F, on heap blocks of the exact size. */
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) if (!(condition)) return __LINE__

int main(void)
{
    /* One word in, so that nothing is better aligned than a uint64_t. */
    uint64_t *block = (uint64_t *)malloc(8 + 3 * 8 * F_WORDS), state = 1;
    uint64_t *a = block + 1, *b = a + F_WORDS, *r = b + F_WORDS, one[F_WORDS] = {1};
    uint8_t *bytes = (uint8_t *)malloc(F_BYTES);
    CHECK(f_init() == 0 && f_init() == 0);
    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < 2 * F_WORDS; i++)
            a[i] = round ? (state = state * 6364136223846793005u + 1442695040888963407u) : ~(uint64_t)0;
        f_inv(r, a);
        f_mul(r, r, a);
        CHECK(f_is_zero(a) ? f_is_zero(r) : f_equal(r, one));
        f_sqr(r, b);
        f_div(r, r, b);
        f_add(r, r, b);
        CHECK(f_is_zero(r));
        f_to_bytes(bytes, a);
        CHECK(f_from_bytes(r, bytes) == 0 && f_equal(r, a));
        f_to_bytes_le(bytes, b);
        CHECK(f_from_bytes_le(r, bytes) == 0 && f_equal(r, b));
    }
    free(block);
    free(bytes);
    return 0;
}
