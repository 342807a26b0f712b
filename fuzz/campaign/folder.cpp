#include <fcntl.h>
#include <fmt/core.h>
#include <nestsmith/fuzz/campaign/folder.h>
#include <nestsmith/ir/write_file.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <thread>

namespace nestsmith::fuzz {
namespace {

namespace fs = std::filesystem;

// The workers of a campaign that was killed hold its lock for a moment more.
constexpr int lock_attempts = 100;
constexpr std::chrono::milliseconds pause_between_attempts{10};

// It changes if the user edits or adds a file.
uint64_t stamp_of(const fs::path& folder) {
  uint64_t stamp = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const auto written = static_cast<uint64_t>(entry.last_write_time().time_since_epoch().count());
    stamp += hash_combine(hash_text(entry.path().filename().string()), written);
  }
  return stamp;
}

Error cannot_save_in(const fs::path& folder, std::string_view cause) {
  return Error(fmt::format("cannot save findings in {}: {}", folder.string(), cause));
}

}  // namespace

CampaignFolder::CampaignFolder(fs::path folder, uint64_t key, std::vector<std::string> step_names)
    : folder_(std::move(folder)), key_(key), step_names_(std::move(step_names)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw cannot_save_in(folder_, error.message());
  lock();
  fs::remove_all(drafts(), error);
}

CampaignFolder::~CampaignFolder() {
  std::error_code ignored;
  fs::remove_all(drafts(), ignored);
  fs::remove(lock_file(), ignored);
  close(lock_);
}

void CampaignFolder::lock() {
  for (int attempt = 0; attempt < lock_attempts; ++attempt) {
    lock_ = open(lock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_ < 0) throw cannot_save_in(folder_, std::strerror(errno));
    const int error = flock(lock_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    // Its last holder may have removed the file since it was opened.
    struct stat status{};
    if (error == 0 && fstat(lock_, &status) == 0 && status.st_nlink > 0) return;
    close(lock_);
    if (error != 0 && error != EWOULDBLOCK) throw cannot_save_in(folder_, std::strerror(error));
    std::this_thread::sleep_for(pause_between_attempts);
  }
  throw Error(
      fmt::format("the same campaign is already running in {}; give this one another --seed, --shard "
                  "or --out",
                  folder_.string()));
}

std::optional<CampaignState> CampaignFolder::load() const {
  if (!fs::exists(state_file())) return std::nullopt;
  try {
    return parse_state(Source::read(state_file().string()).text, step_names_);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot resume from {}: {}; remove that file to start again",
                            state_file().string(), error.what()));
  }
}

void CampaignFolder::save(CampaignState& state) const {
  try {
    save_with_drafts(state);
  } catch (const fs::filesystem_error& error) {
    throw cannot_save_in(folder_, error.code().message());
  }
}

// A new folder is in the state before it is in place, and an old one stays there until it is gone.
void CampaignFolder::save_with_drafts(CampaignState& state) const {
  std::set<std::string> wanted;
  std::vector<std::string> drafted;
  for (const FindingGroup& group : state.triage.all_groups()) {
    const std::string name = folder_for(group.finding).filename();
    wanted.insert(name);
    if (fs::exists(folder_ / name)) continue;
    save_finding(group.finding, drafts() / name);
    state.folders[name] = stamp_of(drafts() / name);
    drafted.push_back(name);
  }
  replace(state_file(), state_text(state, step_names_));
  for (const std::string& name : drafted) fs::rename(drafts() / name, folder_ / name);
  std::erase_if(state.folders, [&](const auto& written) {
    const auto& [name, stamp] = written;
    if (wanted.contains(name)) return false;
    const bool is_untouched = fs::is_directory(folder_ / name) && stamp_of(folder_ / name) == stamp;
    if (is_untouched && fs::path(name).filename() == name) {
      fs::create_directories(drafts());
      fs::rename(folder_ / name, drafts() / name);
    }
    return true;
  });
  fs::remove_all(drafts());
}

void CampaignFolder::replace(const fs::path& file, std::string_view text) const {
  const fs::path draft = named(".campaign-", ".draft");
  try {
    write_durably(draft, text);
    fs::rename(draft, file);
  } catch (const std::runtime_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

fs::path CampaignFolder::folder_for(Finding finding) const {
  finding.trial.limits = {};  // they follow from a measured time
  const uint64_t content = hash_combine(key_, hash_text(encode(finding)));
  return folder_ / fmt::format("{}-{:08x}", finding.group(), content >> 32U);
}

fs::path CampaignFolder::named(std::string_view prefix, std::string_view suffix) const {
  return folder_ / fmt::format("{}{:012x}{}", prefix, key_ >> 16U, suffix);
}

}  // namespace nestsmith::fuzz
