from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],  # it goes by the clock
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever of our modules are loaded, which would make the
# examples depend on the tests that ran before.
providers._get_local_constants = providers.Constants
