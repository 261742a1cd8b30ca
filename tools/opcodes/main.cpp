// Writes the opcode table. For each processor and wave size it prints one instance of every opcode that LLVM
// has, keeps those that the assembler takes back, and asks the assembler what else each operand may be.
#include "sample.h"

#include <iostream>

extern "C" void LLVMInitializeAMDGPUTargetInfo();
extern "C" void LLVMInitializeAMDGPUTargetMC();
extern "C" void LLVMInitializeAMDGPUAsmParser();

namespace {

const char Processors[] =
    "gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx803 gfx805 gfx810 "
    "gfx9-generic gfx900 gfx902 gfx909 gfx90c gfx904 gfx906 gfx908 gfx90a gfx9-4-generic gfx942 gfx950 "
    "gfx10-1-generic gfx1010 gfx1013 gfx1011 gfx1012 "
    "gfx10-3-generic gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 "
    "gfx11-generic gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 "
    "gfx12-generic gfx1200 gfx1201 gfx1250 gfx1251";

// What an operand may be besides a numbered register, with its spelling in one unit and in two.
const struct {
  char letter;
  StringRef narrow, wide;
} Probes[] = {
    {'s', "s90", "s[90:91]"}, {'m', "m0", "m0"}, {'e', "exec_lo", "exec"}, {'i', "1", "1"}, {'l', Literal, Literal}};

struct Form {
  Sample sample;
  unsigned size;
};

using Places = std::map<unsigned, std::set<unsigned>>; // wave sizes by processor

struct Table {
  std::map<std::pair<std::string, std::string>, Places> rows; // by signature and mnemonic
  std::map<std::string, std::set<std::string>> examples;      // by stem
  std::map<std::string, std::set<std::string>> stems;         // by processor
  std::map<std::string, std::set<std::string>> aliases;       // other spellings, by stem
};

// Other tries at a sample that the assembler refused for a modifier, or for an operand that must be special.
std::vector<Sample> repairs(const Sample &sample, StringRef name) {
  std::vector<Sample> all;
  if (name.contains("_RTN"))
    for (const char *returns : {" glc", " sc0", " th:TH_ATOMIC_RETURN"})
      all.emplace_back(sample).modifiers += returns;
  if (name.contains("64") && StringRef(sample.modifiers).contains("quad_perm"))
    for (const char *control : {"row_newbcast:1", "row_share:1"})
      all.emplace_back(sample).modifiers = control;
  if (name.starts_with("V_WRITELANE"))
    all.emplace_back(sample).pieces.back().text = "1";
  if (name.starts_with("S_WAITCNT_") && sample.pieces.size() == 2)
    all.emplace_back(sample).pieces.front().text = "null";
  if (name.starts_with("V_DOT") && StringRef(sample.modifiers).starts_with("op_sel_hi"))
    all.emplace_back(sample).modifiers = "";
  return all;
}

bool isWrittenByHand(StringRef name) {
  bool returnsInPlace = name.contains("_RTN") && (name.contains("BUFFER_") || name.starts_with("S_ATOMIC"));
  return returnsInPlace || name.starts_with("V_DUAL_") || name.starts_with("IMAGE_") || name.starts_with("EXP");
}

std::string stemOfOpcode(const Assembler &assembler, unsigned opcode) {
  llvm::MCInst inst;
  inst.setOpcode(opcode);
  const char *mnemonic = assembler.printer->getMnemonic(inst).first;
  return assembler.instructions->get(opcode).isPseudo() || !mnemonic ? "" : stemOf(mnemonic);
}

// The stems that the assembler knows, under their own name or as another spelling.
std::set<std::string> knownStems(const Assembler &assembler) {
  std::set<std::string> all, known;
  for (unsigned opcode = 0; opcode < assembler.instructions->getNumOpcodes(); ++opcode)
    if (std::string stem = stemOfOpcode(assembler, opcode); !stem.empty() && llvm::isLower(stem[0]))
      all.insert(stem);
  std::vector<std::string> lines(all.begin(), all.end());
  for (auto [stem, verdict] : llvm::zip(lines, assembler.judge(lines)))
    if (!containsAny(verdict.error, {"not supported on this GPU", "invalid instruction", "requires wavesize"}))
      known.insert(stem);
  return known;
}

std::vector<Form> findForms(const Assembler &assembler, const Landmarks &landmarks,
                            const std::set<std::string> &stems) {
  Sampler sampler(assembler, landmarks);
  std::map<std::string, std::vector<Sample>> tries;
  for (unsigned opcode = 0; opcode < assembler.instructions->getNumOpcodes(); ++opcode) {
    StringRef name = assembler.instructions->getName(opcode);
    if (isWrittenByHand(name) || !stems.count(stemOfOpcode(assembler, opcode)))
      continue;
    if (auto sample = sampler.sample(opcode)) {
      tries[sample->text()].push_back(*sample);
      for (const Sample &other : repairs(*sample, name))
        tries[other.text()].push_back(other);
    }
  }
  auto lines = llvm::to_vector(llvm::make_first_range(tries));
  std::map<unsigned, Form> forms;
  for (auto [line, verdict] : llvm::zip(lines, assembler.judge({lines.begin(), lines.end()})))
    for (const Sample &sample : tries[line])
      if (verdict.error.empty() && verdict.opcode == sample.opcode) {
        forms.erase(sample.opcode);
        forms.emplace(sample.opcode, Form{sample, verdict.size});
      }
  auto found = llvm::make_second_range(forms);
  return {found.begin(), found.end()};
}

// For each form and piece, the letters of the probes that assemble to the same opcode.
std::vector<std::vector<std::string>> probe(const Assembler &assembler, const std::vector<Form> &forms) {
  std::vector<std::vector<std::string>> letters;
  std::vector<std::string> lines;
  std::vector<std::tuple<size_t, size_t, char>> asked;
  for (auto [index, form] : llvm::enumerate(forms)) {
    letters.emplace_back(form.sample.pieces.size());
    for (auto [place, piece] : llvm::enumerate(form.sample.pieces)) {
      const auto &operands = assembler.instructions->get(form.sample.opcode).operands();
      if (piece.operand < 0 ||
          !(piece.scalar || operands[piece.operand].OperandType >= llvm::MCOI::OPERAND_FIRST_TARGET))
        continue;
      for (auto [letter, narrow, wide] : Probes) {
        Sample changed = form.sample;
        changed.pieces[place].text = piece.width == 1 ? narrow : wide;
        lines.push_back(changed.text());
        asked.emplace_back(index, place, letter);
      }
    }
  }
  for (auto [question, verdict] : llvm::zip(asked, assembler.judge(lines)))
    if (auto [index, place, letter] = question; verdict.error.empty() && verdict.opcode == forms[index].sample.opcode)
      letters[index][place] += letter;
  return letters;
}

std::string formatOf(const Landmarks &landmarks, const llvm::MCInstrDesc &desc, StringRef mnemonic) {
  if (mnemonic.starts_with("tensor_"))
    return "image";
  if (mnemonic == "v_illegal")
    return "vop";
  for (auto &[flag, format] : landmarks.formats)
    if (desc.TSFlags & flag)
      return format;
  llvm::report_fatal_error("no format for " + mnemonic);
}

std::string shapeOf(const Landmarks &landmarks, const llvm::MCOperandInfo &operand, const Piece &piece,
                    StringRef mnemonic, bool computes, bool takesConstants) {
  std::string width = std::to_string(piece.width);
  if (landmarks.isMask(operand))
    return "mask";
  if (mnemonic.contains("f8f6f4") && piece.width > 2 && !takesConstants && !piece.written)
    return "r0"; // a modifier gives the width
  if (piece.width > 2 || !(computes || (piece.scalar && piece.width == 1 && !piece.written)))
    return "r" + width;
  auto type = landmarks.types.find(operand.OperandType);
  if (type != landmarks.types.end())
    return type->second == "b64" && mnemonic.contains("_i64") ? "i64" : type->second;
  return takesConstants ? "n" + width : piece.width == 1 ? "b32" : "b64";
}

std::string implicitUnits(const Assembler &assembler, llvm::ArrayRef<llvm::MCPhysReg> regs, const char *sign,
                          bool namesVcc) {
  std::set<std::string> names;
  for (llvm::MCPhysReg reg : regs) {
    StringRef name = StringRef(assembler.registers->getName(reg)).split('_').first;
    if (name != "MODE" && !name.ends_with("cnt") && !(namesVcc && name == "VCC"))
      names.insert(" " + (sign + name.lower()));
  }
  return llvm::join(names, "");
}

// Whether the result must lie apart from the sources. Of a matrix opcode only the pseudo says so, whose name has an
// ending of its own in place of the encoding's.
bool isEarlyClobber(const Assembler &assembler, const Landmarks &landmarks, unsigned opcode, unsigned operand) {
  auto says = [&](const llvm::MCInstrDesc *desc) {
    return desc && desc->getOperandConstraint(operand, llvm::MCOI::EARLY_CLOBBER) >= 0;
  };
  StringRef name = assembler.instructions->getName(opcode);
  if (!containsAny(name, {"V_MFMA", "V_WMMA"}))
    return says(&assembler.instructions->get(opcode));
  std::string stem = name.substr(0, std::min(name.rfind("_gfx"), name.rfind("_vi"))).str();
  return says(landmarks.find(stem)) || says(landmarks.find(stem + "_e64")) || says(landmarks.find(stem + "_threeaddr"));
}

std::string signature(const Assembler &assembler, const Landmarks &landmarks, const Form &form,
                      const std::vector<std::string> &letters) {
  const llvm::MCInstrDesc &desc = assembler.instructions->get(form.sample.opcode);
  StringRef mnemonic = form.sample.mnemonic;
  std::string format = formatOf(landmarks, desc, mnemonic), slots;
  bool computes = containsAny(format, {"op", "dpp", "sdwa", "interp"}), readsVcc = false, writesVcc = false;
  unsigned size = form.size;
  for (auto [place, piece] : llvm::enumerate(form.sample.pieces)) {
    slots += ' ';
    if (piece.text == "vcc" || piece.text == "vcc_lo") {
      (place < 2 ? writesVcc : readsVcc) = true;
      slots += place < 2 ? "=c:mask" : "c:mask";
    } else if (piece.operand < 0) {
      slots += piece.text == "off" ? "off" : piece.text == "m0" ? "m:b32" : "field";
    } else {
      const llvm::MCOperandInfo &operand = desc.operands()[piece.operand];
      bool literal = landmarks.literalOnly.count(operand.OperandType);
      std::string takes = literal ? "k" : letters[place];
      if (piece.vector || (piece.scalar && takes[0] != 's'))
        takes.insert(0, piece.vector ? "v" : "s");
      if (piece.text == "m0")
        takes = "m";
      std::string shape = shapeOf(landmarks, operand, piece, mnemonic, computes, containsAny(takes, {"i", "k"}));
      if (shape == "mask")
        std::erase(takes, 'm'); // so that both wave sizes share a row
      size -= !literal ? 0 : shape == "f64" ? 8 : 4;
      if (piece.written) {
        slots += piece.read ? "+" : "=";
        slots += isEarlyClobber(assembler, landmarks, form.sample.opcode, piece.operand) ? "&" : "";
      }
      slots += takes + ":" + shape;
    }
  }
  return format + " " + std::to_string(size) + slots + implicitUnits(assembler, desc.implicit_uses(), "<", readsVcc) +
         implicitUnits(assembler, desc.implicit_defs(), ">", writesVcc);
}

// The widths of an image's data and address depend on its modifiers, so LLVM has thousands of opcodes for them.
std::string imageSignature(StringRef stem) {
  std::string data = containsAny(stem, {"store", "atomic"}) ? "v:r0" : "=v:r0";
  std::string address = containsAny(stem, {"bvh_dual", "bvh8"}) ? " +v:r0" : " v:r0";
  bool samples = containsAny(stem, {"sample", "gather", "get_lod"});
  return "image 8 " + data + address + " s:r0" + (samples ? " s:r4" : "") + " <exec";
}

void survey(Table &table, unsigned place, const std::string &processor, unsigned lanes) {
  Assembler assembler(processor, lanes);
  Landmarks landmarks(*assembler.instructions);
  std::set<std::string> stems = knownStems(assembler);
  std::vector<Form> forms = findForms(assembler, landmarks, stems);
  for (auto [form, letters] : llvm::zip(forms, probe(assembler, forms))) {
    table.rows[{signature(assembler, landmarks, form, letters), form.sample.mnemonic}][place].insert(lanes);
    table.examples[stemOf(form.sample.mnemonic)].insert(form.sample.text());
    table.stems[processor].insert(stemOf(form.sample.mnemonic));
  }
  for (const std::string &stem : stems)
    if (StringRef(stem).starts_with("image_"))
      table.rows[{imageSignature(stem), stem}][place].insert(lanes);
}

// Finds what the assembler prints when it is given another processor's spelling.
void findAliases(Table &table, const std::string &processor, unsigned lanes) {
  Assembler assembler(processor, lanes);
  for (const std::string &stem : knownStems(assembler)) {
    if (table.stems[processor].count(stem) || containsAny(stem, {"image_", "v_dual_"}) || stem.substr(0, 3) == "exp")
      continue;
    bool found = false;
    for (const Verdict &verdict : assembler.judge({table.examples[stem].begin(), table.examples[stem].end()}))
      if (verdict.error.empty() && stemOf(verdict.printed) != stem)
        found = true, table.aliases[stemOf(verdict.printed)].insert(stem);
    if (!found)
      std::cerr << processor << " knows " << stem << ", which has no row\n";
  }
}

std::vector<unsigned> waveSizes(StringRef processor) {
  if (processor.starts_with("gfx125"))
    return {32};
  return processor.starts_with("gfx1") ? std::vector<unsigned>{32, 64} : std::vector<unsigned>{64};
}

// `gfx600..gfx705 gfx1100..gfx1201/32`
std::string describe(const Places &places, const std::vector<std::string> &processors) {
  auto only = [&](Places::const_iterator at) {
    return at->second.size() < waveSizes(processors[at->first]).size() ? "/" + std::to_string(*at->second.begin()) : "";
  };
  std::vector<std::string> runs;
  for (auto first = places.begin(); first != places.end();) {
    auto last = first, next = std::next(first);
    while (next != places.end() && next->first == last->first + 1 && only(next) == only(first))
      last = next++;
    runs.push_back(processors[first->first] + (last == first ? "" : ".." + processors[last->first]) + only(first));
    first = next;
  }
  return llvm::join(runs, " ");
}

void writeWrapped(const std::vector<std::string> &words) {
  std::string line;
  for (const std::string &word : words) {
    if (line.size() + word.size() > 116)
      std::cout << " " << std::exchange(line, "") << "\n";
    line += " " + word;
  }
  std::cout << " " << line << "\n";
}

// The spelling that stands for all: gfx9's if it has one, or else the one that was renamed first.
std::string nameOf(Table &table, const std::string &stem) {
  for (const char *gfx9 : {"gfx900", "gfx906", "gfx90a", "gfx950"}) {
    if (table.stems[gfx9].count(stem))
      return stem;
    for (const std::string &other : table.aliases[stem])
      if (table.stems[gfx9].count(other))
        return other;
  }
  std::string name = stem;
  for (std::set<std::string> seen; !table.aliases[name].empty() && seen.insert(name).second;)
    name = *table.aliases[name].begin();
  return name;
}

void write(Table &table, const std::vector<std::string> &processors) {
  std::cout << "# Made by tools/opcodes/generate. docs/targets.md explains the notation.\n";
  std::cout << "processors " << Processors << "\n";
  std::map<Places, std::map<std::string, std::vector<std::string>>> sections;
  for (auto &[row, places] : table.rows)
    sections[places][row.first].push_back(row.second);
  for (auto &[places, signatures] : sections) {
    std::cout << "\non " << describe(places, processors) << "\n";
    for (auto &[signature, mnemonics] : signatures) {
      std::cout << signature << "\n";
      writeWrapped(mnemonics);
    }
  }
  std::vector<std::string> renamed;
  for (auto &[stem, examples] : table.examples)
    if (std::string name = nameOf(table, stem); name != stem)
      renamed.push_back(stem + "=" + name);
  std::cout << "\nnames\n";
  writeWrapped(renamed);
}

} // namespace

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  std::vector<std::string> processors;
  for (StringRef processor : llvm::split(Processors, ' '))
    processors.push_back(processor.str());

  Table table;
  for (auto [place, processor] : llvm::enumerate(processors))
    for (unsigned lanes : waveSizes(processor))
      survey(table, place, processor, lanes);
  for (const std::string &processor : processors)
    findAliases(table, processor, waveSizes(processor).back());
  write(table, processors);
}
