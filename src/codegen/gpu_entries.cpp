#include "codegen/gpu_entries.h"

#include <array>

#include "platform/assert.h"

namespace skein::codegen {
namespace {

constexpr unsigned kFirstParameter = 1;  // As attributes number them.

unsigned attribute_kind(std::string_view name) { return LLVMGetEnumAttributeKindForName(name.data(), name.size()); }

// Writes the body of one function.
struct Body {
  explicit Body(LLVMValueRef function)
      : module(LLVMGetGlobalParent(function)),
        context(LLVMGetModuleContext(module)),
        b(LLVMCreateBuilderInContext(context)) {
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, function, ""));
  }
  Body(const Body&) = delete;
  ~Body() { LLVMDisposeBuilder(b); }

  // One of a GPU's special registers, as an i64.
  [[nodiscard]] LLVMValueRef special(const std::string& name) const {
    const std::string whole = "llvm.nvvm.read.ptx.sreg." + name;
    LLVMValueRef reader =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(whole.data(), whole.size()), nullptr, 0);
    LLVMValueRef value = LLVMBuildCall2(b, LLVMGlobalGetValueType(reader), reader, nullptr, 0, "");
    return LLVMBuildZExt(b, value, LLVMInt64TypeInContext(context), "");
  }

  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef b;
};

void annotate(LLVMModuleRef module, LLVMValueRef entry, std::string_view property, unsigned value) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  std::array parts{LLVMValueAsMetadata(entry), LLVMMDStringInContext2(context, property.data(), property.size()),
                   LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), value, 0))};
  LLVMMetadataRef node = LLVMMDNodeInContext2(context, parts.data(), parts.size());
  LLVMAddNamedMetadataOperand(module, "nvvm.annotations", LLVMMetadataAsValue(context, node));
}

// The step comes by value, and so lies in constant memory, which takes no registers. Clang has noted its size.
void make_launchable(LLVMModuleRef module, LLVMValueRef entry, LLVMValueRef step) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMAttributeRef size = LLVMGetEnumAttributeAtIndex(step, kFirstParameter, attribute_kind("dereferenceable"));
  SKEIN_ASSERT(size != nullptr);
  LLVMTypeRef bytes = LLVMArrayType2(LLVMInt8TypeInContext(context), LLVMGetEnumAttributeValue(size));
  LLVMAddAttributeAtIndex(entry, kFirstParameter, LLVMCreateTypeAttribute(context, attribute_kind("byval"), bytes));
  LLVMSetParamAlignment(LLVMGetParam(entry, 0), alignof(double));
  annotate(module, entry, "kernel", 1);
  annotate(module, entry, "maxntidx", kThreadsABlock);
}

void define_quit(LLVMValueRef quit) {
  constexpr std::string_view kExit = "exit;";
  const Body body(quit);
  LLVMTypeRef type = LLVMGlobalGetValueType(quit);
  LLVMValueRef code = LLVMGetInlineAsm(type, kExit.data(), kExit.size(), "", 0, 1, 0, LLVMInlineAsmDialectATT, 0);
  LLVMBuildCall2(body.b, type, code, nullptr, 0, "");
  LLVMBuildUnreachable(body.b);
}

// Each thread of a block has one word of the block's shared memory.
void define_own_word(LLVMModuleRef module, LLVMValueRef own_word) {
  constexpr unsigned kSharedMemory = 3;
  const Body body(own_word);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(body.context, 0);
  LLVMTypeRef type = LLVMArrayType2(pointer, kThreadsABlock);
  LLVMValueRef words = LLVMAddGlobalInAddressSpace(module, type, "own_words", kSharedMemory);
  LLVMSetInitializer(words, LLVMGetUndef(type));
  LLVMValueRef thread = body.special("tid.x");
  LLVMValueRef word = LLVMBuildGEP2(body.b, pointer, words, &thread, 1, "");
  LLVMBuildRet(body.b, LLVMBuildAddrSpaceCast(body.b, word, pointer, ""));
}

}  // namespace

void always_inline(LLVMValueRef function) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(context, attribute_kind("alwaysinline"), 0);
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

LLVMValueRef add_entry(LLVMModuleRef module, LLVMValueRef step, const std::string& name, GpuForm form) {
  size_t length = 0;
  LLVMTypeRef type = LLVMGlobalGetValueType(step);
  LLVMValueRef callee = LLVMAddFunction(module, LLVMGetValueName2(step, &length), type);
  LLVMValueRef entry = LLVMAddFunction(module, name.c_str(), type);
  const Body body(entry);
  std::array arguments{LLVMGetParam(entry, 0), LLVMGetParam(entry, 1)};

  if (form == GpuForm::ptx) {
    make_launchable(module, entry, step);
    LLVMValueRef block_size = LLVMConstInt(LLVMInt64TypeInContext(body.context), kThreadsABlock, 0);
    LLVMValueRef first = LLVMBuildNSWMul(body.b, body.special("ctaid.x"), block_size, "");
    LLVMValueRef thread = LLVMBuildNSWAdd(body.b, first, body.special("tid.x"), "");
    LLVMBasicBlockRef works = LLVMAppendBasicBlockInContext(body.context, entry, "");
    LLVMBasicBlockRef is_spare = LLVMAppendBasicBlockInContext(body.context, entry, "");
    LLVMBuildCondBr(body.b, LLVMBuildICmp(body.b, LLVMIntSLT, thread, arguments[1], ""), works, is_spare);
    LLVMPositionBuilderAtEnd(body.b, is_spare);
    LLVMBuildRetVoid(body.b);
    LLVMPositionBuilderAtEnd(body.b, works);
    arguments[1] = thread;
  } else {
    // A large frame must not step over the guard page of a thread's stack.
    LLVMAddTargetDependentFunctionAttr(entry, "probe-stack", "inline-asm");
  }
  LLVMBuildCall2(body.b, type, callee, arguments.data(), arguments.size(), "");
  LLVMBuildRetVoid(body.b);
  return entry;
}

void define_thread_functions(LLVMModuleRef module) {
  if (LLVMValueRef quit = LLVMGetNamedFunction(module, kQuitName)) define_quit(quit);
  if (LLVMValueRef own_word = LLVMGetNamedFunction(module, kOwnWordName)) define_own_word(module, own_word);
}

}  // namespace skein::codegen
