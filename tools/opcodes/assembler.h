// LLVM's assembler and printer for one processor, as a library.
#pragma once

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"

#include <memory>
#include <string>
#include <vector>

// What became of one line.
struct Verdict {
  std::string error; // empty if it was accepted
  unsigned opcode = 0;
  unsigned size = 0;
  std::string printed;
};

class Assembler {
  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  llvm::MCTargetOptions options;
  const llvm::Target *target;

public:
  const std::string processor;
  const unsigned lanes;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstPrinter> printer;

  // Halves of registers are left out: `v0.l` may stand wherever `v0` does.
  Assembler(const std::string &processor, unsigned lanes) : processor(processor), lanes(lanes) {
    std::string error;
    target = llvm::TargetRegistry::lookupTarget(triple, error);
    instructions.reset(target->createMCInstrInfo());
    registers.reset(target->createMCRegInfo(triple));
    syntax.reset(target->createMCAsmInfo(*registers, triple, options));
    subtarget.reset(
        target->createMCSubtargetInfo(triple, processor, "-real-true16,+wavefrontsize" + std::to_string(lanes)));
    printer.reset(target->createMCInstPrinter(triple, 0, *syntax, *instructions, *registers));
  }

  std::string print(const llvm::MCInst &inst) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer->printInst(&inst, 0, "", *subtarget, stream);
    return llvm::StringRef(text).trim().str();
  }

  std::vector<Verdict> judge(const std::vector<std::string> &lines) const {
    std::string text;
    for (const std::string &line : lines)
      text += line + "\n";
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    std::vector<Verdict> verdicts(lines.size());
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic &message, void *all) {
          if (message.getKind() == llvm::SourceMgr::DK_Error)
            static_cast<std::vector<Verdict> *>(all)->at(message.getLineNo() - 1).error = message.getMessage();
        },
        &verdicts);

    llvm::MCContext context(triple, syntax.get(), registers.get(), subtarget.get(), &sources, &options);
    std::unique_ptr<llvm::MCObjectFileInfo> sections(target->createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(sections.get());
    Collector collector(context);
    target->createNullTargetStreamer(collector);
    std::unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, collector, *syntax));
    std::unique_ptr<llvm::MCTargetAsmParser> ours(
        target->createMCAsmParser(*subtarget, *parser, *instructions, options));
    parser->setTargetParser(*ours);
    parser->Run(false);

    std::unique_ptr<llvm::MCCodeEmitter> encoder(target->createMCCodeEmitter(*instructions, context));
    for (const llvm::MCInst &inst : collector.all) {
      llvm::SmallVector<char, 32> bytes;
      llvm::SmallVector<llvm::MCFixup, 2> fixups;
      encoder->encodeInstruction(inst, bytes, fixups, *subtarget);
      verdicts[sources.FindLineNumber(inst.getLoc()) - 1] = {"", inst.getOpcode(), unsigned(bytes.size()), print(inst)};
    }
    return verdicts;
  }

private:
  struct Collector : llvm::MCStreamer {
    std::vector<llvm::MCInst> all;
    explicit Collector(llvm::MCContext &context) : MCStreamer(context) {}
    void emitInstruction(const llvm::MCInst &inst, const llvm::MCSubtargetInfo &) override { all.push_back(inst); }
    bool emitSymbolAttribute(llvm::MCSymbol *, llvm::MCSymbolAttr) override { return true; }
    void emitCommonSymbol(llvm::MCSymbol *, uint64_t, llvm::Align) override {}
  };
};
