from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws the numbers that it finds in whichever of our modules are loaded. That would make a
# test's examples depend on the tests that ran before it in the same process, and it has no setting for it.
providers._get_local_constants = lambda: providers._local_constants
