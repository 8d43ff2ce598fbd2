// The fields of each instruction format, under the names that AMD's Instruction Set Architecture
// reference guides for GCN3, Vega and RDNA give them. A suffix names the generation where a field
// has moved.
#pragma once

#include "isa/bits.h"

// NOLINTBEGIN(readability-identifier-naming)
namespace gpu {

// An instruction's first two words.
using Microcode = Fields<2>;

// SOP2 has the shortest ENCODING. Its highest opcodes announce the other scalar formats.
namespace sop2 {
constexpr Field SSRC0{7, 0}, SSRC1{15, 8}, SDST{22, 16}, OP{29, 23};
}
namespace sop1 {
constexpr Field OP{15, 8}, ENCODING{31, 23};
constexpr uint32_t encoding = 0b10'1111101;
}  // namespace sop1
namespace sopc {
constexpr Field OP{22, 16}, ENCODING{31, 23};
constexpr Field GPR_IDX_MODE{11, 8};  // In SSRC1, of s_set_gpr_idx_on.
constexpr uint32_t encoding = 0b10'1111110;
}  // namespace sopc
namespace sopp {
constexpr Field SIMM16{15, 0}, OP{22, 16}, ENCODING{31, 23};
constexpr uint32_t encoding = 0b10'1111111;
}  // namespace sopp
namespace sopk {
constexpr Field OP{27, 23}, ENCODING{31, 28};
constexpr uint32_t encoding = 0b1011;
}  // namespace sopk

// The SIMM16 of s_getreg_b32 and s_setreg_b32. SIZE is one less than the number of bits.
namespace hwreg {
constexpr Field ID{5, 0}, OFFSET{10, 6}, SIZE{15, 11};
}

namespace smem {
constexpr Field SBASE{5, 0}, SDATA{12, 6}, OP{25, 18};
constexpr Flag SOE{14}, GLC{16}, IMM{17};
constexpr Field OFFSET{52, 32}, OFFSET_GFX8{51, 32}, SOFFSET{63, 57};
constexpr Field OFFSET_SGPR{38, 32};  // What OFFSET holds without IMM.
}  // namespace smem

// VOP2 has the shortest ENCODING. Its highest opcodes announce VOP1 and VOPC.
namespace vop2 {
constexpr Field SRC0{8, 0}, VSRC1{16, 9}, VDST{24, 17}, OP{30, 25};
}
namespace vop1 {
constexpr Field OP{16, 9}, ENCODING{31, 25};
constexpr uint32_t encoding = 0b0'111111;
}  // namespace vop1
namespace vopc {
constexpr Field OP{24, 17}, ENCODING{31, 25};
constexpr uint32_t encoding = 0b0'111110;
}  // namespace vopc

// VOP3A has ABS and OP_SEL where VOP3B has SDST. ABS, NEG and OP_SEL have a bit for each source,
// and OP_SEL a fourth for the result.
namespace vop3 {
constexpr Field VDST{7, 0}, ABS{10, 8}, OP_SEL{14, 11}, SDST{14, 8}, OP{25, 16};
constexpr Flag CLMP{15};
constexpr Field SRC0{40, 32}, SRC1{49, 41}, SRC2{58, 50}, OMOD{60, 59}, NEG{63, 61};
}  // namespace vop3

// Its other fields are those of VOP3.
namespace vop3p {
constexpr Field NEG_HI{10, 8}, OP_SEL{13, 11}, OP_SEL_HI2{14, 14}, OP{22, 16}, OP_SEL_HI{60, 59};
}

// A VOPC instruction has SDST and SD in the place of the result's fields.
namespace sdwa {
constexpr Field SRC0{39, 32}, DST_SEL{42, 40}, DST_U{44, 43}, OMOD{47, 46}, SDST{46, 40};
constexpr Flag CLMP{45}, SD{47};
constexpr Field SRC0_SEL{50, 48}, SRC1_SEL{58, 56};
constexpr Flag SRC0_SEXT{51}, SRC0_NEG{52}, SRC0_ABS{53}, S0{55};
constexpr Flag SRC1_SEXT{59}, SRC1_NEG{60}, SRC1_ABS{61}, S1{63};
constexpr uint32_t UNUSED_SEXT = 1, UNUSED_PRESERVE = 2;  // Values of DST_U.
}  // namespace sdwa

namespace dpp {
constexpr Field SRC0{39, 32}, DPP_CTRL{48, 40}, BANK_MASK{59, 56}, ROW_MASK{63, 60};
constexpr Flag FI{50}, BC{51}, SRC0_NEG{52}, SRC0_ABS{53}, SRC1_NEG{54}, SRC1_ABS{55};
}  // namespace dpp
namespace dpp8 {
constexpr Field LANE_SEL{63, 40};  // Three bits for each of eight lanes.
}

// An instruction with one address takes both offsets as one.
namespace ds {
constexpr Field OFFSET0{7, 0}, OFFSET1{15, 8}, OFFSET{15, 0}, OP{24, 17}, OP_GFX10{25, 18};
constexpr Flag GDS{16}, GDS_GFX10{17};
constexpr Field ADDR{39, 32}, DATA0{47, 40}, DATA1{55, 48}, VDST{63, 56};
}  // namespace ds

// With GLOBAL and SCRATCH. gfx8 has neither OFFSET, LDS, SEG nor SADDR.
namespace flat {
constexpr Field OFFSET{12, 0}, OFFSET_GFX10{11, 0}, SEG{15, 14}, OP{24, 18};
constexpr Flag LDS{13}, GLC{16}, SLC{17};
constexpr Field ADDR{39, 32}, DATA{47, 40}, SADDR{54, 48}, VDST{63, 56};
}  // namespace flat

namespace mubuf {
constexpr Field OFFSET{11, 0}, OP{24, 18}, OP_GFX10{25, 18};
constexpr Flag OFFEN{12}, IDXEN{13}, GLC{14}, LDS{16}, SLC{17}, SLC_GFX10{54}, TFE{55};
constexpr Field VADDR{39, 32}, VDATA{47, 40}, SRSRC{52, 48}, SOFFSET{63, 56};
}  // namespace mubuf
namespace mtbuf {
constexpr Field OP{18, 15}, OP_GFX10{18, 16};
}

// OPM, the opcode's highest bit, and NSA are those of gfx10. Before it, R128 means A16 on gfx9.
namespace mimg {
constexpr Field OPM{0, 0}, NSA{2, 1}, DMASK{11, 8}, OP{24, 18};
constexpr Flag R128{15}, TFE{16}, LWE{17}, A16{62}, D16{63};
constexpr Field VADDR{39, 32}, VDATA{47, 40}, SRSRC{52, 48};
constexpr Field ADDR1{7, 0}, ADDR2{15, 8};  // In the word that NSA adds.
}  // namespace mimg

}  // namespace gpu
// NOLINTEND(readability-identifier-naming)
