"""A CuPy emulator: NumPy for the arrays, and g++ for the CUDA source.

It enforces CuPy's restrictions: host and device arrays do not mix, new memory is uninitialised, and
a kernel's arguments must match its signature.
"""

import ctypes
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

C_TYPES = {"float": "f4", "double": "f8", "int": "i4", "i64": "i8", "u64": "u8"}
KERNEL = re.compile(r'extern "C" __global__ void (\w+)\((.*?)\)', re.S)
MARGIN, CANARY_BYTE = 4096, 0xFF
FUNCTIONS = ("arange", "bincount", "concatenate", "exp", "isnan", "rint", "sign", "zeros")
ATTRIBUTES = {"all", "argmax", "astype", "dtype", "max", "reshape", "shape", "sum", "take"}


def _to_host(value, *, strict=True):
    if isinstance(value, list | tuple):
        return type(value)(_to_host(item, strict=strict) for item in value)
    if strict and isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    return value.host_array if isinstance(value, DeviceArray) else value


def _wrap_for_device(function):
    def wrapped(*arguments, **options):
        value = function(*_to_host(arguments), **{name: _to_host(v) for name, v in options.items()})
        return DeviceArray(value)

    return wrapped


class DeviceArray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, host_array):
        self.host_array = np.asarray(host_array)

    def __getattr__(self, name):
        if name not in ATTRIBUTES:
            raise AttributeError(name)
        value = getattr(self.host_array, name)
        return _wrap_for_device(value) if callable(value) else value

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return _wrap_for_device(getattr(ufunc, method))(*inputs, **options)

    def __array_function__(self, function, types, arguments, options):
        return _wrap_for_device(function)(*arguments, **options)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __getitem__(self, key):
        return DeviceArray(self.host_array[_to_host(key)])

    def __setitem__(self, key, value):
        self.host_array[_to_host(key)] = _to_host(value)

    def __len__(self):
        return len(self.host_array)

    def __int__(self):
        return int(self.host_array)


@cache
def _compile(code, options):
    assert options == ("--fmad=false",)
    launchers = [
        f'extern "C" int launch_{name}(i64 b_, i64 t_, i64 s_, {parameters}) {{ return run(b_, '
        f"t_, s_, [=] {{ {name}({', '.join(p.split()[-1] for p in parameters.split(','))}); }}); }}"
        for name, parameters in KERNEL.findall(code)
    ]
    shim = Path(__file__).with_name("cuda_on_cpu.h")
    with tempfile.TemporaryDirectory() as directory:
        command = ["g++", "-O1", "-ffp-contract=off", "-U_FORTIFY_SOURCE", "-shared", "-fPIC"]
        command += ["-Wl,-Bsymbolic", "-fno-gnu-unique", "-include", shim]
        command += ["-x", "c++", "-", "-o", f"{directory}/kernels.so"]
        subprocess.run(command, input="\n".join([code, *launchers]), text=True, check=True)
        return ctypes.CDLL(f"{directory}/kernels.so")


class RawModule:
    def __init__(self, *, code, options):
        self._library, self._parameters = _compile(code, options), dict(KERNEL.findall(code))

    def get_function(self, name):
        def launch(grid, block, arguments, *, shared_mem):
            assert 0 < grid[0] < 2**31 and 0 < block[0] <= 1024 and 0 <= shared_mem <= 48 * 1024
            c_arguments, buffers = [], []
            for parameter, argument in zip(
                self._parameters[name].split(","), arguments, strict=True
            ):
                c_type = parameter.split()[-2]
                assert argument.dtype == C_TYPES[c_type.rstrip("*")], parameter
                if c_type.endswith("*"):
                    assert argument.host_array.flags.c_contiguous, parameter
                    host_array = argument.host_array.reshape(-1).view(np.uint8)
                    buffer = np.pad(host_array, MARGIN, constant_values=CANARY_BYTE)
                    buffers.append((parameter, host_array, buffer))
                    c_arguments.append(ctypes.c_void_p(buffer.ctypes.data + MARGIN))
                else:
                    assert isinstance(argument, np.int64), parameter
                    c_arguments.append(ctypes.c_int64(argument))
            shape = map(ctypes.c_int64, (*grid, *block, shared_mem))
            assert getattr(self._library, f"launch_{name}")(*shape, *c_arguments) == 0
            for parameter, host_array, buffer in buffers:
                assert (np.append(buffer[:MARGIN], buffer[-MARGIN:]) == CANARY_BYTE).all(), (
                    parameter
                )
                host_array[:] = buffer[MARGIN:-MARGIN]

        return launch


def _empty(shape, dtype):
    return DeviceArray(np.full(shape, np.nan, dtype))


def _asarray(a, dtype=None, order=None):
    return DeviceArray(np.array(_to_host(a, strict=False), dtype, order=order or "K"))


def _gemm(transa, transb, a, b, out):
    assert transa == transb == "N" and a.dtype == b.dtype == out.dtype
    out[:] = a @ b
    return out


def make_memory_pool(limit=0, used_bytes=0):
    return SimpleNamespace(
        free_bytes=lambda: 0, get_limit=lambda: limit, used_bytes=lambda: used_bytes
    )


def make_emulated_cupy():
    runtime = SimpleNamespace(
        getDeviceCount=lambda: 1, memGetInfo=lambda: (2**30, 2**31), CUDARuntimeError=RuntimeError
    )
    return SimpleNamespace(
        **{name: _wrap_for_device(getattr(np, name)) for name in FUNCTIONS},
        asarray=_asarray,
        asnumpy=lambda array: array.host_array.copy(),
        empty=_empty,
        RawModule=RawModule,
        cublas=SimpleNamespace(gemm=_gemm),
        cuda=SimpleNamespace(
            runtime=runtime, Device=lambda: SimpleNamespace(compute_capability="60")
        ),
        get_default_memory_pool=make_memory_pool,
    )
