"""Device selection."""

from statscope.checks import check_choice
from statscope.compute.batches import DaskClient
from statscope.errors import InputError

DEVICES = ("auto", "cpu", "gpu", "hybrid")
GPU_DEVICES = ("gpu", "hybrid")
MIN_COMPUTE_CAPABILITY = 60  # 6.0, the first with atomicAdd on doubles


def choose_device(device: str, client: DaskClient, unsupported_reason: str = "") -> str:
    """Resolve ``device`` to "cpu", "gpu", "hybrid" or "dask".

    A non-empty ``unsupported_reason`` is the error message for a GPU request. "auto" selects the
    CPU, since the problem size above which a GPU is faster has not been measured.
    """
    if check_choice(device, "device", DEVICES) not in GPU_DEVICES:
        return "cpu" if client is None else "dask"
    if client is not None:
        raise InputError(f"A Dask cluster runs on its CPUs. Leave out the device {device!r}.")
    if reason := unsupported_reason or get_gpu_unavailable_reason():
        raise InputError(f"{reason} Use the device 'cpu' instead of {device!r}.")
    return device


def get_gpu_unavailable_reason() -> str:
    """Return why no GPU is usable, or an empty string if one is."""
    try:
        import cupy
    except ImportError as error:
        return (
            f"A GPU needs CuPy ({error}): install cupy-cuda12x for CUDA 12, "
            "or cupy-cuda13x for CUDA 13."
        )
    try:
        if not cupy.cuda.runtime.getDeviceCount():
            return "CuPy finds no GPU."
        capability = int(cupy.cuda.Device().compute_capability)
    except cupy.cuda.runtime.CUDARuntimeError as error:
        return f"CuPy finds no GPU ({error})."
    if capability < MIN_COMPUTE_CAPABILITY:
        return (
            f"The GPU has compute capability {capability / 10:.1f}, and the kernels need "
            f"{MIN_COMPUTE_CAPABILITY / 10:.1f} or later."
        )
    return ""
