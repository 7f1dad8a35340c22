#include "runtime/sim/static_shared.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include <link.h>

namespace pixelproof::sim {

ModuleMemory ModuleMemory::around(const void* thread_local_address) {
  struct Search {
    const void* address;
    ModuleMemory found;
  } search{thread_local_address, {}};

  const auto visit = [](dl_phdr_info* module, std::size_t /*size*/, void* erased) {
    auto& [address, found] = *static_cast<Search*>(erased);
    ModuleMemory memory;
    memory.image.begin = module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type == PT_TLS) memory.shared = {module->dlpi_tls_data, segment.p_memsz};
      if (segment.p_type == PT_LOAD) memory.image.bytes = segment.p_vaddr + segment.p_memsz;
    }
    if (!memory.shared.holds(address, 1)) return 0;
    found = memory;
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

StaticShared::StaticShared(Range segment, unsigned char poison)
    : segment_(segment), poison_(poison), touched_(segment.bytes / page_bytes + 1) {}

void StaticShared::touch(const void* address, std::size_t bytes) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - segment_.begin;
  std::byte* first = static_cast<std::byte*>(const_cast<void*>(address)) - offset;
  for (std::size_t page = offset / page_bytes; page <= (offset + bytes - 1) / page_bytes; ++page) {
    if (touched_[page]) continue;
    touched_[page] = true;
    const std::size_t start = page * page_bytes;
    pages_.push_back({first + start, std::min(page_bytes, segment_.bytes - start), {}});
    std::memset(pages_.back().home, poison_, pages_.back().bytes);
  }
}

void StaticShared::swap_out() {
  for (Page& page : pages_) std::memcpy(page.saved.data(), page.home, page.bytes);
}

void StaticShared::swap_in() {
  for (const Page& page : pages_) std::memcpy(page.home, page.saved.data(), page.bytes);
}

}  // namespace pixelproof::sim
