#include "textflag.h"

// Go's assembler lacks these instructions. Each sets vector register d to "n op m", on four floats.
#define OP(code, d, n, m) WORD $(code | (m)<<16 | (n)<<5 | (d))
#define FADD4(d, n, m) OP(0x4e20d400, d, n, m)
#define FSUB4(d, n, m) OP(0x4ea0d400, d, n, m)
#define FMUL4(d, n, m) OP(0x6e20dc00, d, n, m)
#define FDIV4(d, n, m) OP(0x6e20fc00, d, n, m)
#define FMAX4(d, n, m) OP(0x4e20f400, d, n, m)
#define FMIN4(d, n, m) OP(0x4ea0f400, d, n, m)
#define ANDNOT(d, n, m) OP(0x4e601c00, d, n, m)
#define NEGATIVE(d, n) OP(0x4ea0e800, d, n, 0)

// A row of a tile is one group of sums, in the registers w to z, the first of which is number i.
#define SEED(i, w, x, y, z) \
	VLD1.P  (R3)(R11), [w.S4, x.S4, y.S4, z.S4]; \
	VLD1R.P (R4)(R12), [V20.S4];                 \
	FADD4(i, i, 20); FADD4(i+1, i+1, 20); FADD4(i+2, i+2, 20); FADD4(i+3, i+3, 20)

#define STEP(i, w, x, y, z) \
	VLD1R.P (R15)(R8), [V20.S4]; \
	VFMLA   V16.S4, V20.S4, w.S4; \
	VFMLA   V17.S4, V20.S4, x.S4; \
	VFMLA   V18.S4, V20.S4, y.S4; \
	VFMLA   V19.S4, V20.S4, z.S4

#define STORE(i, w, x, y, z) \
	VST1.P [w.S4, x.S4, y.S4, z.S4], (R0)(R7); \
	ADD    R8, R1;                             \
	SUB    $1, R5

#define ONE_ROW(DO) DO(0, V0, V1, V2, V3)
#define FOUR_ROWS(DO) ONE_ROW(DO); DO(4, V4, V5, V6, V7); DO(8, V8, V9, V10, V11); DO(12, V12, V13, V14, V15)

// TILE adds the products in order of depth, as every other path does.
#define TILE(ROWS, deeper, done) \
	ROWS(SEED);  \
	MOVD R1, R13; \
	MOVD R2, R14; \
	MOVD R6, R16; \
	CBZ  R16, done; \
deeper: \
	VLD1.P (R14)(R10), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	MOVD   R13, R15; \
	ROWS(STEP);      \
	ADD    R9, R13;  \
	SUB    $1, R16;  \
	CBNZ   R16, deeper; \
done: \
	ROWS(STORE)

// func productNEON(c, a, b, start, bias *float32, rows, depth, cRow, aRow, aCol, bRow, startRow, biasRow int)
TEXT ·productNEON(SB), NOSPLIT, $0-104
	MOVD c+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD start+24(FP), R3
	MOVD bias+32(FP), R4
	MOVD rows+40(FP), R5
	MOVD depth+48(FP), R6
	MOVD cRow+56(FP), R7
	MOVD aRow+64(FP), R8
	MOVD aCol+72(FP), R9
	MOVD bRow+80(FP), R10
	MOVD startRow+88(FP), R11
	MOVD biasRow+96(FP), R12
	LSL  $2, R7
	LSL  $2, R8
	LSL  $2, R9
	LSL  $2, R10
	LSL  $2, R11
	LSL  $2, R12

four:
	CMP $4, R5
	BLT one
	TILE(FOUR_ROWS, fourDeeper, fourDone)
	B   four

one:
	CBZ R5, end
	TILE(ONE_ROW, oneDeeper, oneDone)
	B   one

end:
	RET

// HORNER sets e to previous times V1, plus a coefficient.
#define HORNER(e, previous, coefficient) \
	VMOV  coefficient.B16, e.B16; \
	VFMLA V1.S4, previous.S4, e.S4

#define CONSTANT(v) VLD1.P (R1)(R3), [v.S4]

// curveNEON follows curve.at step for step.
// func curveNEON(c, table *float32, n int)
TEXT ·curveNEON(SB), NOSPLIT, $0-24
	MOVD c+0(FP), R0
	MOVD table+8(FP), R1
	MOVD n+16(FP), R2
	MOVD $64, R3
	CONSTANT(V16); CONSTANT(V17); CONSTANT(V18); CONSTANT(V19)                               // rate, lowest, highest, rounder
	CONSTANT(V20); CONSTANT(V21); CONSTANT(V22); CONSTANT(V23); CONSTANT(V24); CONSTANT(V25) // powers
	CONSTANT(V26); CONSTANT(V27); CONSTANT(V28); CONSTANT(V29)                               // floor, slope, height, offset

next:
	VLD1   (R0), [V0.S4]
	FMUL4(1, 0, 16)
	FMAX4(1, 1, 17)
	FMIN4(1, 1, 18)
	FADD4(2, 1, 19)
	FSUB4(3, 2, 19)
	FSUB4(1, 1, 3)
	HORNER(V3, V20, V21)
	HORNER(V4, V3, V22)
	HORNER(V3, V4, V23)
	HORNER(V4, V3, V24)
	HORNER(V3, V4, V25)
	VSHL   $23, V2.S4, V2.S4
	VADD   V2.S4, V3.S4, V3.S4
	FADD4(3, 3, 26)
	VMOV   V28.B16, V4.B16
	VFMLA  V0.S4, V27.S4, V4.S4
	FDIV4(4, 4, 3)
	FADD4(4, 4, 29)
	VST1.P [V4.S4], 16(R0)
	SUBS   $4, R2
	BGT    next
	RET

// func rectifyNEON(c *float32, n int)
TEXT ·rectifyNEON(SB), NOSPLIT, $0-16
	MOVD c+0(FP), R0
	MOVD n+8(FP), R2

next:
	VLD1   (R0), [V0.S4]
	NEGATIVE(1, 0)
	ANDNOT(0, 0, 1)
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R2
	BGT    next
	RET
