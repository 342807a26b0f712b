#include <fcntl.h>
#include <fmt/core.h>
#include <nestsmith/fuzz/whole_folder.h>
#include <nestsmith/ir/error.h>
#include <nestsmith/ir/write_file.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

namespace nestsmith::fuzz {
namespace {

namespace fs = std::filesystem;

void require_success(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
}

// A file or a folder.
class OpenPath {
 public:
  explicit OpenPath(const fs::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    require_success(descriptor_);
  }
  OpenPath(const OpenPath&) = delete;
  OpenPath& operator=(const OpenPath&) = delete;
  ~OpenPath() { close(descriptor_); }

  void sync() const { require_success(fsync(descriptor_)); }

 private:
  int descriptor_;
};

void write_draft(const fs::path& draft, const FolderFiles& files) {
  fs::create_directories(draft);
  for (const auto& [name, text] : files) {
    if (!text) continue;
    write_file(draft / name, *text);
    OpenPath(draft / name).sync();
  }
}

void swap_paths(const fs::path& a, const fs::path& b) {
  require_success(renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE));
}

// Gives `work` the folder's real path, and that of a draft, which is cleared before and after.
void with_draft(const fs::path& folder, const std::function<void(const fs::path&, const fs::path&)>& work) {
  fs::path draft;
  const auto fail = [&](const std::string& cause) {
    std::error_code ignored;
    if (!draft.empty()) fs::remove_all(draft, ignored);
    throw Error(fmt::format("cannot save {}: {}", folder.string(), cause));
  };
  try {
    const fs::path place = (fs::weakly_canonical(fs::absolute(folder)) / "").parent_path();
    draft = place.parent_path() / fmt::format(".{}.draft", place.filename().string());
    fs::remove_all(draft);
    work(place, draft);
    fs::remove_all(draft);
  } catch (const std::system_error& error) {
    fail(error.code().message());
  } catch (const Error& error) {
    fail(error.what());
  }
}

}  // namespace

bool create_whole_folder(const fs::path& folder, const FolderFiles& files) {
  bool is_new = false;
  with_draft(folder, [&](const fs::path& place, const fs::path& draft) {
    is_new = !fs::is_directory(place) || fs::is_empty(place);
    if (!is_new) return;
    write_draft(draft, files);
    OpenPath(draft).sync();
    fs::rename(draft, place);
    OpenPath(place.parent_path()).sync();
  });
  return is_new;
}

// A shell may be in the folder, so the folder itself must stay. A finished copy stands in while it changes.
void update_whole_folder(const fs::path& folder, const FolderFiles& files) {
  with_draft(folder, [&](const fs::path& place, const fs::path& draft) {
    constexpr auto as_links =
        fs::copy_options::recursive | fs::copy_options::copy_symlinks | fs::copy_options::create_hard_links;
    write_draft(draft, files);
    for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
      if (!files.contains(entry.path().filename()))
        fs::copy(entry, draft / entry.path().filename(), as_links);
    }
    OpenPath(draft).sync();
    swap_paths(draft, place);
    OpenPath(place.parent_path()).sync();
    for (const auto& [name, text] : files) {
      fs::remove(draft / name);
      if (text) fs::create_hard_link(place / name, draft / name);
    }
    OpenPath(draft).sync();
    swap_paths(draft, place);
    OpenPath(place.parent_path()).sync();
  });
}

}  // namespace nestsmith::fuzz
