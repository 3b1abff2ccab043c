/* Uses two generated fields in one program. */
#include <inttypes.h>
#include <stdio.h>

#include "aes.h"
#include "gf64.h"

/* FIPS 197: the inverse in GF(2^8), and then an affine map. */
static unsigned sbox(uint8_t byte)
{
    uint64_t x[AES_WORDS] = {byte};
    aes_inv(x, x);
    uint64_t sum = x[0] ^ x[0] << 1 ^ x[0] << 2 ^ x[0] << 3 ^ x[0] << 4;
    return (sum ^ sum >> 8 ^ 0x63) & 0xff;
}

/* A share of two words is the line words[0] + words[1] x at a point. */
static uint64_t share(const uint64_t words[2], uint64_t x)
{
    uint64_t y;
    gf64_mul(&y, &words[1], &x);
    return y ^ words[0];
}

/* Any two shares give both words back. */
static void recover(uint64_t words[2], uint64_t x0, uint64_t y0, uint64_t x1, uint64_t y1)
{
    const uint64_t rise = y0 ^ y1, run = x0 ^ x1;
    gf64_div(&words[1], &rise, &run);
    gf64_mul(&words[0], &words[1], &x0);
    words[0] ^= y0;
}

int main(void)
{
    const uint64_t sent[2] = {0x0123456789abcdef, 0xfedcba9876543210};
    uint64_t got[2];

    if (aes_init() != 0 || gf64_init() != 0) {
        fprintf(stderr, "This CPU cannot run the generated code.\n");
        return 1;
    }
    recover(got, 3, share(sent, 3), 5, share(sent, 5));
    printf("S-box(53) = %02x\n", sbox(0x53));
    printf("Recovered %016" PRIx64 " %016" PRIx64 "\n", got[0], got[1]);
    return sbox(0x53) != 0xed || got[0] != sent[0] || got[1] != sent[1];
}
