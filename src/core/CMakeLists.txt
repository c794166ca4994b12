sluice_library(core USES scheduler config wire LIBRARIES libabsl_throw_delegate.a libabsl_raw_logging_internal.a
                                                          libabsl_log_severity.a)
