#pragma once

// Parquet's types and ours.

#include <millrace/record/batch.hpp>

#include <parquet/schema.h>

namespace millrace::detail::pq {

/// What a Parquet column holds; none for a type that no field can take.
inline data_type type_of_column(const parquet::ColumnDescriptor& stored) {
  const parquet::LogicalType& logical = *stored.logical_type();
  if (logical.is_decimal()) {
    return stored.type_precision() <= max_precision
               ? decimal_type({stored.type_precision(), stored.type_scale()})
               : data_type{};
  }
  if (logical.is_int()) {
    const auto& integer = static_cast<const parquet::IntLogicalType&>(logical);
    return integer_type(integer.bit_width(), integer.is_signed());
  }
  if (logical.is_date()) return {kind::date};
  if (logical.is_timestamp()) return {kind::datetime};
  if (logical.is_string() || logical.is_enum() || logical.is_JSON()) return {kind::text};
  if (!logical.is_none() && !logical.is_null() && logical.type() != parquet::LogicalType::Type::UNDEFINED)
    return {};
  switch (stored.physical_type()) {
    case parquet::Type::BOOLEAN: return {kind::boolean};
    case parquet::Type::INT32: return integer_type(32);
    case parquet::Type::INT64: return integer_type(64);
    case parquet::Type::INT96: return {kind::datetime};
    case parquet::Type::FLOAT: return {kind::float32};
    case parquet::Type::DOUBLE: return {kind::float64};
    default: return {kind::text};
  }
}

inline parquet::schema::NodePtr node_for(const column& source) {
  using parquet::LogicalType;
  using parquet::Type;
  const data_type& type = source.type;
  const auto node = [&](Type::type physical,
                        const std::shared_ptr<const LogicalType>& logical = LogicalType::None(),
                        int length = -1) {
    const auto repetition = type.nullable ? parquet::Repetition::OPTIONAL : parquet::Repetition::REQUIRED;
    return parquet::schema::PrimitiveNode::Make(std::string(source.name), repetition, logical, physical,
                                                length);
  };
  switch (type.id) {
    case kind::boolean: return node(Type::BOOLEAN);
    case kind::float32: return node(Type::FLOAT);
    case kind::float64: return node(Type::DOUBLE);
    case kind::text: return node(Type::BYTE_ARRAY, LogicalType::String());
    case kind::date: return node(Type::INT32, LogicalType::Date());
    case kind::datetime:
      return node(Type::INT64, LogicalType::Timestamp(true, LogicalType::TimeUnit::MICROS));
    case kind::decimal: {
      const auto logical = LogicalType::Decimal(type.shape.precision, type.shape.scale);
      if (type.shape.precision > max_narrow_precision)
        return node(Type::FIXED_LEN_BYTE_ARRAY, logical, sizeof(int128));
      return node(type.shape.precision > 9 ? Type::INT64 : Type::INT32, logical);
    }
    default:
      return node(type.integer_bits() > 32 ? Type::INT64 : Type::INT32,
                  LogicalType::Int(type.integer_bits(), type.is_signed_integer()));
  }
}

/// Calls `visitor` with libparquet's tag for a physical type.
template <class Visitor>
decltype(auto) visit_physical_type(parquet::Type::type physical, Visitor visitor) {
  switch (physical) {
    case parquet::Type::BOOLEAN: return visitor(parquet::BooleanType{});
    case parquet::Type::INT32: return visitor(parquet::Int32Type{});
    case parquet::Type::INT64: return visitor(parquet::Int64Type{});
    case parquet::Type::INT96: return visitor(parquet::Int96Type{});
    case parquet::Type::FLOAT: return visitor(parquet::FloatType{});
    case parquet::Type::DOUBLE: return visitor(parquet::DoubleType{});
    case parquet::Type::BYTE_ARRAY: return visitor(parquet::ByteArrayType{});
    default: return visitor(parquet::FLBAType{});
  }
}

}  // namespace millrace::detail::pq
