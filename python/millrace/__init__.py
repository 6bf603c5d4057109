"""Calls the pipelines of a library that millrace_add_library built. millrace.spark runs them on a cluster."""

from millrace.library import Error, Library

__all__ = ["Error", "Library"]
