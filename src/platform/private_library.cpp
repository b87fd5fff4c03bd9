// RTLD_LOCAL hides a library from the process, but not the process from the library: the loader still fills the
// library's table of addresses with the host's functions, wherever the names match. RTLD_DEEPBIND would prevent that,
// but the sanitizers refuse it, even when only the host was built with one. So the table is corrected after loading,
// which gives what linking the library with -Bsymbolic-functions would have given.
#include "platform/private_library.h"

#ifdef SKEIN_PRIVATE_LIBRARIES

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>

namespace skein::platform {
namespace {

#ifdef __x86_64__
constexpr std::array<Elf64_Xword, 3> kAddressRelocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#else
constexpr std::array<Elf64_Xword, 3> kAddressRelocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#endif

struct Pages {
  Elf64_Addr start = 0;
  size_t size = 0;

  [[nodiscard]] bool protect(int access) const {
    return size == 0 || mprotect(reinterpret_cast<void*>(start), size, access) == 0;
  }
};

// The pages that the loader made read-only once it had filled them.
Pages sealed_pages(const link_map& library) {
  struct Search {
    const link_map& library;
    Pages pages;
  };
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    Search& search = *static_cast<Search*>(data);
    if (object->dlpi_addr != search.library.l_addr) return 0;
    const auto page_size = static_cast<Elf64_Addr>(sysconf(_SC_PAGESIZE));
    for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_GNU_RELRO) continue;
      // The loader rounds both ends down.
      const Elf64_Addr start = object->dlpi_addr + segment.p_vaddr;
      const Elf64_Addr end = start + segment.p_memsz;
      search.pages.start = start - start % page_size;
      search.pages.size = end - end % page_size - search.pages.start;
    }
    return 1;
  };
  Search search{library, {}};
  dl_iterate_phdr(visit, &search);
  return search.pages;
}

// An entry of the library's dynamic section, or 0 if it has none.
Elf64_Xword dynamic_entry(const link_map& library, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

template <class Item>
const Item* dynamic_table(const link_map& library, Elf64_Sxword tag) {
  // glibc has made the entry an address. Other loaders leave it as an offset.
  const Elf64_Addr entry = dynamic_entry(library, tag);
  return reinterpret_cast<const Item*>(entry < library.l_addr ? library.l_addr + entry : entry);
}

// In one list of relocations, points each use of one of the library's own functions at that function.
void bind_to_itself(const link_map& library, Elf64_Sxword list_tag, Elf64_Sxword size_tag) {
  const auto* const symbols = dynamic_table<Elf64_Sym>(library, DT_SYMTAB);
  const size_t count = dynamic_entry(library, size_tag) / sizeof(Elf64_Rela);
  for (const Elf64_Rela& relocation : std::span(dynamic_table<Elf64_Rela>(library, list_tag), count)) {
    const bool holds_an_address = std::ranges::count(kAddressRelocations, ELF64_R_TYPE(relocation.r_info)) > 0;
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    const bool is_own_function = symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
    if (!holds_an_address || !is_own_function) continue;

    auto* const slot = reinterpret_cast<Elf64_Addr*>(library.l_addr + relocation.r_offset);
    const Elf64_Addr own = library.l_addr + symbol.st_value + relocation.r_addend;
    if (*slot != own) *slot = own;  // The host may be running this very library, and then nothing changes.
  }
}

}  // namespace

PrivateLibrary::PrivateLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
  link_map* library = nullptr;
  if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0) {
    error_ = dlerror();
    return;
  }

  const Pages sealed = sealed_pages(*library);
  if (sealed.protect(PROT_READ | PROT_WRITE)) {
    bind_to_itself(*library, DT_RELA, DT_RELASZ);
    bind_to_itself(*library, DT_JMPREL, DT_PLTRELSZ);
    if (sealed.protect(PROT_READ)) return;
  }
  error_ = std::generic_category().message(errno);
}

void* PrivateLibrary::find(const char* name) const { return handle_ != nullptr ? dlsym(handle_, name) : nullptr; }

}  // namespace skein::platform

#endif
