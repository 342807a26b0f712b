#pragma once
// Cells in memory, and the C++ types that hold them.

#include <nestsmith/ir/arithmetic.h>

#include <tuple>

namespace nestsmith {

template <Type type>
using CellOf =
    std::tuple_element_t<static_cast<size_t>(type), std::tuple<bool, int8_t, uint8_t, int16_t, uint16_t,
                                                               int32_t, int64_t, float, double>>;

template <Type type>
using TypeTag = std::integral_constant<Type, type>;

// Calls `visit` with the TypeTag of a type that memory can hold.
template <class Visit>
decltype(auto) with_cell_type(Type type, const Visit& visit) {
  switch (type) {
    case Type::I8: return visit(TypeTag<Type::I8>{});
    case Type::I16: return visit(TypeTag<Type::I16>{});
    case Type::U16: return visit(TypeTag<Type::U16>{});
    case Type::I32: return visit(TypeTag<Type::I32>{});
    case Type::I64: return visit(TypeTag<Type::I64>{});
    case Type::F32: return visit(TypeTag<Type::F32>{});
    case Type::F64: return visit(TypeTag<Type::F64>{});
    default: return visit(TypeTag<Type::U8>{});
  }
}

template <Type type>
Scalar load_cell(const void* cells, int64_t cell) {
  return Scalar::of(static_cast<const CellOf<type>*>(cells)[cell]);
}

template <Type type>
void store_cell(void* cells, int64_t cell, Scalar value) {
  static_cast<CellOf<type>*>(cells)[cell] = value.as<CellOf<type>>();
}

}  // namespace nestsmith
