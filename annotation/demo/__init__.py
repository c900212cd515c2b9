"""The example project that `evalsite demo` serves. Its models, ratings and judges are all simulated."""
