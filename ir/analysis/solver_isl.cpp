#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <nestsmith/ir/analysis/solver.h>

#include <memory>

namespace nestsmith {
namespace {

constexpr unsigned long isl_operation_budget = 30000;

template <auto Free, class Object>
auto owned(Object* object) {
  return std::unique_ptr<Object, decltype([](Object* each) { Free(each); })>(object);
}

// One row for each constraint: its factors, then its constant.
isl_mat* matrix_of(isl_ctx* context, Conjunction parts, std::vector<Affine> Formula::* kind, int variables) {
  size_t rows = 0;
  for (const Formula* part : parts) rows += (part->*kind).size();
  isl_mat* matrix = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, variables + 1), rows);
  int row = 0;
  for (const Formula* part : parts) {
    for (const Affine& constraint : part->*kind) {
      for (const Affine::Entry& entry : constraint.entries) {
        matrix =
            isl_mat_set_element_val(matrix, row, entry.variable, isl_val_int_from_si(context, entry.factor));
      }
      matrix = isl_mat_set_element_val(matrix, row++, variables,
                                       isl_val_int_from_si(context, constraint.constant));
    }
  }
  return matrix;
}

}  // namespace

Solution solve_with_isl(Conjunction parts, int variables) {
  thread_local const auto owner = owned<isl_ctx_free>(isl_ctx_alloc());
  isl_ctx* context = owner.get();
  // Past the budget, every call gives null.
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  isl_ctx_set_max_operations(context, isl_operation_budget);

  const auto point = owned<isl_point_free>(isl_basic_set_sample_point(isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context, 0, variables), matrix_of(context, parts, &Formula::zero, variables),
      matrix_of(context, parts, &Formula::nonnegative, variables), isl_dim_set, isl_dim_div, isl_dim_param,
      isl_dim_cst)));
  if (!point || isl_ctx_last_error(context) != isl_error_none) return {};
  if (isl_point_is_void(point.get()) == isl_bool_true) return {Solution::Kind::Empty};

  Solution solution{Solution::Kind::Found};
  for (int variable = 0; variable < variables; ++variable) {
    const auto value = owned<isl_val_free>(isl_point_get_coordinate_val(point.get(), isl_dim_set, variable));
    constexpr long largest = 1L << 60;
    if (!value || isl_val_cmp_si(value.get(), largest) > 0 || isl_val_cmp_si(value.get(), -largest) < 0)
      return {};
    solution.point.push_back(isl_val_get_num_si(value.get()));
  }
  return solution;
}

}  // namespace nestsmith
