// A library for ctypes: copies one Arrow C stream to another, and returns an error's text or null.

#include <millrace/io/arrow.hpp>

#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>

#include "support/untyped_copy.hpp"

extern "C" const char* copy_stream(ArrowArrayStream* from, ArrowArrayStream* to) try {
  copy_columns(*millrace::arrow_stream(from).source, *millrace::arrow_stream(to).target);
  return nullptr;
} catch (const millrace::error& failure) {
  static std::string message;
  return (message = failure.what()).c_str();
}

extern "C" void open_ipc_file(const char* path, ArrowArrayStream* stream) {
  const auto reader = arrow::ipc::RecordBatchStreamReader::Open(*arrow::io::ReadableFile::Open(path));
  if (!arrow::ExportRecordBatchReader(*reader, stream).ok()) std::abort();
}
