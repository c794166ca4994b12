sluice_library(accounting USES model LIBRARIES libabsl_throw_delegate.a libabsl_raw_logging_internal.a
                                               libabsl_log_severity.a)
