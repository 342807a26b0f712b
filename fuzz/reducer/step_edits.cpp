// Fewer steps, and plainer arguments for them.

#include <nestsmith/fuzz/reducer/edits.h>
#include <nestsmith/fuzz/reducer/witness.h>
#include <nestsmith/fuzz/replay.h>
#include <nestsmith/ir/analysis/marks.h>
#include <nestsmith/transforms/step_reader.h>

namespace nestsmith::fuzz {
namespace {

using FieldEdit = std::function<void(const Field&)>;

template <class Value>
Value& value_in(const Field& field) {
  return *std::get<Value*>(field.slot);
}

void add_list_edits(const Field& field, size_t length, std::vector<FieldEdit>& edits) {
  if (field.meaning == Meaning::NewName) return;
  for (size_t i = 0; length > 1 && i < length; ++i) {
    edits.emplace_back([i](const Field& list) {
      std::visit(Overloaded{[i]<class Item>(std::vector<Item>* items) { items->erase(items->begin() + i); },
                            [](auto*) {}},
                 list.slot);
    });
  }
}

std::vector<FieldEdit> edits_to(const Field& field) {
  std::vector<FieldEdit> edits;
  if (field.optional) {
    edits.emplace_back([](const Field& absent) { std::visit([](auto* slot) { *slot = {}; }, absent.slot); });
  }
  std::visit(
      Overloaded{
          [&](const int64_t* number) {
            for (const int64_t lower : numbers_below(*number))
              edits.emplace_back([lower](const Field& each) { value_in<int64_t>(each) = lower; });
          },
          [&](const Numbers* numbers) {
            for (size_t i = 0; i < numbers->size(); ++i) {
              for (const int64_t lower : numbers_below((*numbers)[i]))
                edits.emplace_back([i, lower](const Field& each) { value_in<Numbers>(each)[i] = lower; });
            }
          },
          [&](const Names* names) { add_list_edits(field, names->size(), edits); }, [](const auto*) {}},
      field.slot);
  return edits;
}

// A nest of three loops becomes one of two, in each of the lists that follow its loops.
void drop_from_lists(const Fields& fields, size_t position) {
  for (const Field& field : fields) {
    std::visit(Overloaded{[&]<class Item>(std::vector<Item>* items) {
                            if (field.meaning == Meaning::NewName) items->clear();
                            if (position < items->size()) items->erase(items->begin() + position);
                          },
                          [](auto*) {}},
               field.slot);
  }
}

}  // namespace

std::unique_ptr<Step> step_from(const std::string& line, const StepList& steps) {
  Tokens tokens(line);
  return read_step(tokens, steps).step;
}

Candidates fewer_steps(const Witness& witness, const StepList& steps) {
  Candidates candidates;
  const auto drop = [&](int64_t first, int64_t end) {
    candidates.emplace_back([&witness, first, end] {
      Witness changed = witness;
      changed.steps.erase(changed.steps.begin() + first, changed.steps.begin() + end);
      return changed;
    });
  };
  const auto fold = [&](int64_t count) {
    candidates.emplace_back([&witness, &steps, count]() -> std::optional<Witness> {
      History history{witness.kernel};
      if (!apply_steps(history, std::span(witness.steps).first(count), steps, [](size_t) {}))
        return std::nullopt;
      Witness changed = witness.with_kernel(settle_marks(history.kernel()));
      changed.steps.erase(changed.steps.begin(), changed.steps.begin() + count);
      return changed;
    });
  };
  const int64_t count = std::ssize(witness.steps);
  for (int64_t end = count; end > 0 && end >= count - 1; --end) drop(0, end);
  for (int64_t end = count; end > 0; --end) fold(end);
  for (int64_t step = 0; step < count; ++step) drop(step, step + 1);
  return candidates;
}

Candidates retargeted_step(const Witness& witness, const StepList& steps) {
  constexpr uint64_t draws = 6;
  if (witness.steps.size() != 1) return {};
  const std::shared_ptr<Step> step = step_from(witness.steps[0], steps);
  Names targets;
  for (const Field& field : step->fields()) {
    if (field.meaning != Meaning::NewName) std::ranges::copy(field.names(), std::back_inserter(targets));
  }
  Candidates candidates;
  for (const EditFamily family : {EditFamily::Statements, EditFamily::Control}) {
    const SmallerKernels smaller(witness.kernel, {&family, 1});
    for (size_t i = 0; !targets.empty() && i < smaller.edits() * draws; ++i) {
      candidates.emplace_back(
          [&witness, kind = steps.find(step->info().name), targets, smaller, i]() -> std::optional<Witness> {
            const std::optional<Kernel> kernel = smaller.after(i / draws);
            if (!kernel) return std::nullopt;
            const Outline outline(*kernel);
            if (std::ranges::all_of(targets, [&](Name name) { return outline.declares(name); }))
              return std::nullopt;
            Random random(i % draws);
            const std::unique_ptr<Step> drawn = kind->draw(outline, random);
            if (!drawn) return std::nullopt;
            Witness changed = witness.with_kernel(*kernel);
            changed.steps = {drawn->text()};
            return changed;
          });
    }
  }
  return candidates;
}

Candidates plainer_steps(const Witness& witness, const StepList& steps) {
  Candidates candidates;
  for (size_t line = 0; line < witness.steps.size(); ++line) {
    const auto add = [&](std::function<void(const Fields&)> edit) {
      candidates.emplace_back([&witness, &steps, line, edit = std::move(edit)]() -> std::optional<Witness> {
        const std::unique_ptr<Step> step = step_from(witness.steps[line], steps);
        edit(step->fields());
        Witness changed = witness;
        changed.steps[line] = step->text();
        if (changed.steps == witness.steps) return std::nullopt;
        step_from(changed.steps[line], steps);  // which refuses a factor of 0, and the like
        return changed;
      });
    };
    const std::unique_ptr<Step> step = step_from(witness.steps[line], steps);
    const Fields fields = step->fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      for (FieldEdit& edit : edits_to(fields[i]))
        add([i, edit = std::move(edit)](const Fields& all) { edit(all[i]); });
    }
    const size_t targets = fields.empty() ? 0 : fields.front().names().size();
    for (size_t i = 0; targets > 2 && i < targets; ++i)
      add([i](const Fields& all) { drop_from_lists(all, i); });
  }
  return candidates;
}

}  // namespace nestsmith::fuzz
