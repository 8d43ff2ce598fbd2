// Stands where XLA and the kernel generator look for ld.lld.
//
// They compile each kernel with the LLVM inside TensorFlow, which has the faults of
// patches/llvm-*, and leave its IR in NAME.ll while they link NAME.o. This compiles that IR again
// with the system's fixed LLVM, over their object, and then starts the real linker.
#include <llvm-c/Target.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>
#include <unistd.h>

#include <memory>
#include <string>

namespace {

constexpr const char* linker = "/usr/bin/ld.lld-17";

[[noreturn]] void stop(const llvm::Twine& message) {
    llvm::errs() << "Cannot compile a kernel with the fixed LLVM: " << message << "\n";
    _exit(1);
}

struct Gpu {
    std::string name, features;
};

// The IR does not name its target, but the object does.
Gpu gpu_of(llvm::StringRef path) {
    using namespace llvm::ELF;
    auto file = llvm::object::ObjectFile::createObjectFile(path);
    if (!file) {
        stop(path + ": " + toString(file.takeError()));
    }
    const auto* object = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary());
    if (object == nullptr || object->getEMachine() != EM_AMDGPU) {
        stop(path + " is not code for an AMD GPU");
    }
    const unsigned xnack = object->getPlatformFlags() & EF_AMDGPU_FEATURE_XNACK_V4;
    const unsigned ecc = object->getPlatformFlags() & EF_AMDGPU_FEATURE_SRAMECC_V4;
    llvm::SubtargetFeatures features;
    if (xnack > EF_AMDGPU_FEATURE_XNACK_ANY_V4) {
        features.AddFeature("xnack", xnack == EF_AMDGPU_FEATURE_XNACK_ON_V4);
    }
    if (ecc > EF_AMDGPU_FEATURE_SRAMECC_ANY_V4) {
        features.AddFeature("sramecc", ecc == EF_AMDGPU_FEATURE_SRAMECC_ON_V4);
    }
    return {object->tryGetCPUName().value_or("").str(), features.getString()};
}

std::unique_ptr<llvm::TargetMachine> machine_for(const std::string& triple, const Gpu& gpu) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    std::string error;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
    if (target == nullptr) {
        stop(error);
    }
    // As XLA sets them.
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Fast;
    return std::unique_ptr<llvm::TargetMachine>(
        target->createTargetMachine(triple, gpu.name, gpu.features, options, std::nullopt,
                                    std::nullopt, llvm::CodeGenOpt::Aggressive));
}

void compile_again(llvm::StringRef object) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic diagnostic;
    const std::string source = object.drop_back(1).str() + "ll";
    const auto module = llvm::parseIRFile(source, diagnostic, context);
    if (!module) {
        stop(source + ": " + diagnostic.getMessage());
    }
    const auto machine = machine_for(module->getTargetTriple(), gpu_of(object));
    module->setDataLayout(machine->createDataLayout());
    std::error_code error;
    llvm::raw_fd_ostream output(object, error);
    llvm::legacy::PassManager passes;
    if (error || machine->addPassesToEmitFile(passes, output, nullptr, llvm::CGFT_ObjectFile)) {
        stop("cannot write " + object);
    }
    passes.run(*module);
}

}  // namespace

int main(int count, char** words) {
    for (const llvm::StringRef word : llvm::ArrayRef(words + 1, words + count)) {
        if (word.ends_with(".o")) {
            compile_again(word);
        }
    }
    execv(linker, words);
    stop(llvm::Twine(linker) + " does not start. Install the package lld-17");
}
