#pragma once
// One campaign's files in the output folder. Each has the campaign's key in its name, so campaigns that
// differ can share a folder. Whenever the process dies, each is whole, and the state knows of them all.

#include <nestsmith/fuzz/campaign/state.h>

namespace nestsmith::fuzz {

// Every member throws Error, which names the file and the cause, if it cannot be read or written.
class CampaignFolder {
 public:
  // Makes the folder, and holds the key's lock. Throws Error if another process has that.
  CampaignFolder(std::filesystem::path folder, uint64_t key, std::vector<std::string> step_names);
  CampaignFolder(const CampaignFolder&) = delete;
  CampaignFolder& operator=(const CampaignFolder&) = delete;
  ~CampaignFolder();

  [[nodiscard]] std::optional<CampaignState> load() const;
  // Writes the state and a folder for each group, and removes those that smaller findings have replaced.
  void save(CampaignState& state) const;
  void save_page(std::string_view html) const { replace(page(), html); }

  [[nodiscard]] std::filesystem::path page() const { return named("report-", ".html"); }
  [[nodiscard]] std::filesystem::path folder_for(Finding finding) const;

 private:
  [[nodiscard]] std::filesystem::path named(std::string_view prefix, std::string_view suffix) const;
  [[nodiscard]] std::filesystem::path state_file() const { return named("campaign-", ".json"); }
  [[nodiscard]] std::filesystem::path lock_file() const { return named(".campaign-", ".lock"); }
  [[nodiscard]] std::filesystem::path drafts() const { return named(".campaign-", ".drafts"); }
  void lock();
  void replace(const std::filesystem::path& file, std::string_view text) const;
  void save_with_drafts(CampaignState& state) const;

  std::filesystem::path folder_;
  uint64_t key_;
  std::vector<std::string> step_names_;
  int lock_ = -1;
};

}  // namespace nestsmith::fuzz
