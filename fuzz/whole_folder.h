#pragma once
// Folders that change all at once or not at all, whatever stops the process or the machine. Each is written
// as
// `.NAME.draft` beside its place, and the next call for that folder clears a draft that was left. Both throw
// Error, which names the folder and the cause.

#include <filesystem>
#include <map>
#include <optional>

namespace nestsmith::fuzz {

// Names and contents. One with no contents is to be absent.
using FolderFiles = std::map<std::string, std::optional<std::string>>;

// False if the folder is there already, and not empty.
bool create_whole_folder(const std::filesystem::path& folder, const FolderFiles& files);

// Files that are not named stay.
void update_whole_folder(const std::filesystem::path& folder, const FolderFiles& files);

}  // namespace nestsmith::fuzz
