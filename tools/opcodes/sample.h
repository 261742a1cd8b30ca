// One instance of an opcode, with a different register in each operand, so that the printed text
// shows which of LLVM's operands stands where.
#pragma once

#include "assembler.h"
#include "llvm/ADT/StringExtras.h"

#include <map>
#include <optional>
#include <set>

using llvm::StringRef;

inline bool containsAny(StringRef text, std::initializer_list<StringRef> parts) {
  return llvm::any_of(parts, [&](StringRef part) { return text.contains(part); });
}

inline std::string stemOf(StringRef text) {
  StringRef stem = text.trim().split(' ').first;
  for (StringRef suffix : {"_dpp", "_sdwa", "_e64", "_e32"})
    stem.consume_back(suffix);
  return stem.str();
}

// LLVM installs no header for its AMDGPU flags and operand types, so they are read off opcodes that have them.
class Landmarks {
  const llvm::MCInstrInfo &info;
  llvm::StringMap<unsigned> numbers;

  const llvm::MCInstrDesc &desc(StringRef name) const { return info.get(numbers.at(name)); }
  const llvm::MCOperandInfo &operand(StringRef name, unsigned index) const { return desc(name).operands()[index]; }

public:
  std::vector<std::pair<uint64_t, std::string>> formats; // the first that matches counts
  std::map<unsigned, std::string> types;
  std::set<unsigned> literalOnly;
  std::set<std::pair<bool, int>> maskClasses;

  explicit Landmarks(const llvm::MCInstrInfo &info) : info(info) {
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
      numbers[info.getName(opcode)] = opcode;
    const char *examples[][3] = {
        {"dpp", "V_MOV_B32_dpp", "V_MOV_B32_e32"},
        {"sdwa", "V_MOV_B32_sdwa", "V_MOV_B32_e32"},
        {"interp", "V_INTERP_P1_F32", "V_MOV_B32_e32"},
        {"interp", "V_INTERP_P10_F32_inreg", "V_FMA_F32_e64"},
        {"ldsdirect", "LDS_PARAM_LOAD", "V_MOV_B32_e32"},
        {"vop3p", "V_PK_ADD_F16", "V_FMA_F32_e64"},
        {"vop3p", "V_MFMA_F32_4X4X1F32_e64", "V_FMA_F32_e64"},
        {"vop3", "V_MOV_B32_e64", "V_MOV_B32_e32"},
        {"sopp", "S_NOP", "S_MOV_B32"},
        {"sopk", "S_MOVK_I32", "S_MOV_B32"},
        {"sop", "S_MOV_B32", "V_MOV_B32_e32"},
        {"smem", "S_LOAD_DWORD_IMM", "S_MOV_B32"},
        {"ds", "DS_READ_B32", "S_LOAD_DWORD_IMM"},
        {"buffer", "BUFFER_LOAD_DWORD_OFFSET", "S_MOV_B32"},
        {"buffer", "TBUFFER_LOAD_FORMAT_X_OFFSET", "S_MOV_B32"},
        {"flat", "FLAT_LOAD_DWORD", "S_MOV_B32"},
        {"vop", "V_MOV_B32_e32", "S_MOV_B32"},
    };
    for (auto [format, with, without] : examples) {
      uint64_t only = desc(with).TSFlags & ~desc(without).TSFlags;
      formats.emplace_back(only & -only, format);
    }
    auto type = [&](StringRef name, unsigned index) { return operand(name, index).OperandType; };
    for (unsigned bits32 : {type("S_MOV_B32", 1), type("V_ADD_F32_e64", 2), type("V_READLANE_B32", 2),
                            type("S_FMAAK_F32", 3), type("V_ADD_F32_sdwa", 2), type("V_ACCVGPR_WRITE_B32_e64", 1)})
      types[bits32] = "b32";
    types[type("S_MOV_B64", 1)] = types[type("S_CBRANCH_G_FORK", 0)] = "b64";
    types[type("V_ADD_F64_e64", 2)] = types[type("V_FMAAK_F64", 3)] = "f64";
    literalOnly = {type("S_FMAAK_F32", 3), type("V_FMAAK_F16", 3), type("V_FMAAK_F64", 3)};
    for (const auto &mask : {operand("V_CNDMASK_B32_e64", 5), operand("V_CMP_EQ_U32_e64", 0),
                             operand("V_ADD_CO_U32_e64", 1), operand("V_CMP_EQ_U32_sdwa", 0)})
      maskClasses.emplace(mask.isLookupRegClassByHwMode(), mask.RegClass);
  }

  // The opcode of this name, or null.
  const llvm::MCInstrDesc *find(StringRef name) const { return numbers.contains(name) ? &desc(name) : nullptr; }

  bool isMask(const llvm::MCOperandInfo &operand) const {
    return maskClasses.count({operand.isLookupRegClassByHwMode(), operand.RegClass});
  }
};

// A token between commas.
struct Piece {
  std::string text;
  int operand = -1; // LLVM's first operand that prints so
  unsigned width = 0;
  bool read = false, written = false, vector = false, scalar = false;
};

struct Sample {
  unsigned opcode;
  std::string mnemonic, modifiers;
  std::vector<Piece> pieces;

  std::string text() const {
    std::string text = mnemonic;
    for (const Piece &piece : pieces)
      text += (&piece == &pieces[0] ? " " : ", ") + piece.text;
    return text + " " + modifiers;
  }
};

// The constant of `v_fmaak_f32` and its kin. Probes use it too, as an instruction has one literal.
inline constexpr StringRef Literal = "0x1234";

class Sampler {
  const Assembler &assembler;
  const Landmarks &landmarks;
  // For each register class, its members by first unit and width.
  std::map<int, std::map<std::string, std::map<unsigned, llvm::MCRegister>>> classes;

  auto &members(const llvm::MCOperandInfo &operand) {
    unsigned mode = assembler.subtarget->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo);
    int id = assembler.instructions->getOpRegClassID(operand, mode);
    auto [known, fresh] = classes.try_emplace(id);
    if (fresh && id >= 0)
      for (llvm::MCRegister reg : assembler.registers->getRegClass(id)) {
        StringRef name = assembler.registers->getName(reg);
        if (!name.ends_with("O16") && !name.ends_with("I16"))
          known->second[name.split('_').first.str()][name.count('_') + 1] = reg;
      }
    return known->second;
  }

  // Gives operand `index` a register that no earlier operand has.
  std::optional<Piece> pick(const llvm::MCOperandInfo &operand, llvm::MCInst &inst, int &vectors, int &scalars) {
    auto &all = members(operand);
    std::string vector = std::to_string(32 * vectors), scalar = std::to_string(16 * scalars);
    for (std::string first : {"VGPR" + vector, "AGPR" + vector, "SGPR" + scalar, std::string("M0")}) {
      auto widths = all.find(first);
      if (widths == all.end())
        continue;
      bool wide = landmarks.isMask(operand) && assembler.lanes == 64;
      auto [width, reg] = wide ? *widths->second.rbegin() : *widths->second.begin();
      Piece piece{"", int(inst.size()), width};
      piece.vector = first[0] == 'V' || first[0] == 'A';
      piece.scalar = all.count("SGPR0");
      ++(piece.vector ? vectors : scalars);
      llvm::raw_string_ostream name(piece.text);
      name << (first == "M0" ? "m0" : std::string(1, llvm::toLower(first[0])));
      if (first != "M0") {
        unsigned number = std::stoi(first.substr(4));
        width == 1 ? name << number : name << '[' << number << ':' << number + width - 1 << ']';
      }
      inst.addOperand(llvm::MCOperand::createReg(reg));
      return piece;
    }
    return std::nullopt;
  }

  static Sample split(unsigned opcode, StringRef text, const std::map<int, Piece> &known) {
    auto [mnemonic, rest] = text.split(' ');
    Sample sample{opcode, mnemonic.str(), "", {}};
    rest = rest.trim();
    for (bool more = !rest.empty() && !rest.starts_with("gds") &&
                     !rest.take_until([](char c) { return c == ' ' || c == '['; }).contains(':');
         more;) {
      size_t end = rest.find_first_of(", (");
      if (end != rest.npos && rest[end] == '(')
        end = rest.find(')') + 1;
      Piece piece{rest.substr(0, end).str()};
      for (auto &[index, candidate] : known)
        if (candidate.text == piece.text) {
          piece = candidate;
        } else if (piece.text[0] == 'v' && candidate.text.starts_with("v[" + piece.text.substr(1) + ":")) {
          // One register that must be even is described as a pair.
          std::string single = piece.text;
          piece = candidate;
          piece.text = single, piece.width = 1;
        }
      sample.pieces.push_back(piece);
      rest = rest.substr(end);
      more = rest.consume_front(",");
      rest = rest.trim();
    }
    sample.modifiers = rest;
    return sample;
  }

public:
  Sampler(const Assembler &assembler, const Landmarks &landmarks) : assembler(assembler), landmarks(landmarks) {}

  std::optional<Sample> sample(unsigned opcode) {
    const llvm::MCInstrDesc &desc = assembler.instructions->get(opcode);
    llvm::MCInst inst;
    inst.setOpcode(opcode);
    std::map<int, Piece> known;
    int vectors = 0, scalars = 0;
    for (auto [index, operand] : llvm::enumerate(desc.operands())) {
      if (int tied = desc.getOperandConstraint(index, llvm::MCOI::TIED_TO); tied >= 0) {
        inst.addOperand(llvm::MCOperand(inst.getOperand(tied)));
        known[tied].read = true;
      } else if (landmarks.literalOnly.count(operand.OperandType)) {
        inst.addOperand(llvm::MCOperand::createImm(0x1234));
        known[index] = {Literal.str(), int(index), 1, true};
      } else if (operand.RegClass < 0) {
        inst.addOperand(llvm::MCOperand::createImm(0));
      } else if (auto piece = pick(operand, inst, vectors, scalars)) {
        (index < desc.getNumDefs() ? piece->written : piece->read) = true;
        known[index] = *piece;
      } else {
        return std::nullopt;
      }
    }
    return split(opcode, assembler.print(inst), known);
  }
};
