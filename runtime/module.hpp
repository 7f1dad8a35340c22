#pragma once

#include <filesystem>

#include <pixelproof/error.hpp>

namespace pixelproof {

/// `lib/pixelproof` of the tree that this library was loaded from, wherever that was copied.
PIXELPROOF_API std::filesystem::path module_folder();

/// Loads a module for the life of the process, or throws `unavailable`.
void* load_module(const std::filesystem::path& module);

/// Loads a module and finds its entry point.
PIXELPROOF_API void* load_entry_point(const std::filesystem::path& module, const char* symbol);

}  // namespace pixelproof
