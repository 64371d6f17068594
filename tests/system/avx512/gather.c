/* Preloaded into the programs that run under Bochs 2.7, which takes a vgatherdps for an illegal instruction if its
 * indices are in zmm16 or above. This carries that one form out, so that the programs need no build of their own. */
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

/* Offsets in the standard XSAVE area, which a signal's frame holds. */
enum { XMM = 160, IN_USE = 512, YMM_HIGH = 576, MASKS = 1088, ZMM_HIGH = 1152, ZMM_16 = 1664 };
enum { VECTOR_PARTS = 0xE6 };

static uint8_t *lane_of(uint8_t *area, unsigned zmm, unsigned lane)
{
    if (zmm >= 16) {
        return area + ZMM_16 + 64 * (zmm - 16) + 4 * lane;
    }
    if (lane >= 8) {
        return area + ZMM_HIGH + 32 * zmm + 4 * (lane - 8);
    }
    return area + (lane < 4 ? XMM : YMM_HIGH) + 16 * zmm + 4 * (lane % 4);
}

static int32_t int_at(const uint8_t *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* The bytes are 62, three of EVEX with inverted high bits of registers, the opcode, ModRM, SIB and a displacement. */
static void on_illegal(int number, siginfo_t *info, void *context)
{
    static const int bases[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    const uint8_t *code = info->si_addr;
    if (code[0] != 0x62 || (code[1] & 15) != 2 || code[2] != 0x7D || (code[3] & 0xF8) != 0x40 || code[4] != 0x92) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        return;
    }
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint8_t *area = (uint8_t *)machine->fpregs, *mask = area + MASKS + 8 * (code[3] & 7);
    unsigned high = ~code[1], mode = code[5] >> 6;
    unsigned target = (code[5] >> 3 & 7) | (high >> 4 & 8) | (high & 16);
    unsigned indices = (code[6] >> 3 & 7) | (high >> 3 & 8) | 16;
    const uint8_t *base;
    memcpy(&base, &machine->gregs[bases[(code[6] & 7) | (high >> 2 & 8)]], sizeof base);
    base += mode == 0 ? 0 : mode == 1 ? 4 * (int8_t)code[7] : int_at(code + 7);
    for (unsigned lane = 0; lane < 16; lane++) {
        if (int_at(mask) >> lane & 1) {
            int64_t index = int_at(lane_of(area, indices, lane));
            memcpy(lane_of(area, target, lane), base + index * (1 << (code[6] >> 6)), 4);
        }
    }
    memset(mask, 0, 8);
    area[IN_USE] |= VECTOR_PARTS;
    machine->gregs[REG_RIP] += 7 + mode * mode;
}

static __attribute__((constructor)) void install(void)
{
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_illegal, .sa_flags = SA_SIGINFO}, NULL);
}
